"""Parses a file's content into rows, tables, JSON or XML, independently of any label format."""
