"""The catalogue of tables, and reading, fetching and preparing them."""
