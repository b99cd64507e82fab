"""What the Snakefile knows: settings, exhibits and tasks. It imports no numeric library."""
