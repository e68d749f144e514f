"""Detects the format of the label files, and which of them belong to one dataset."""
