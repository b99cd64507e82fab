"""Entry points for the workflow's rules: read, call the library, write."""
