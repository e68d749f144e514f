"""A result as tables, figures and files. This package formats; it computes nothing."""
