"""Drift tests on arrays and frames. Nothing here touches a file."""
