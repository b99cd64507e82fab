"""Figures, tables and pages, drawn from finished results."""
