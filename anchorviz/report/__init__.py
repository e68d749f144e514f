"""A result as tables, figures and files."""
