"""A file's content as rows, tables, JSON or XML. Nothing here knows a label format."""
