"""Feature selection on arrays and frames. Nothing here touches a file."""
