"""Folders, archives and uploads, opened as text, rows and documents."""
