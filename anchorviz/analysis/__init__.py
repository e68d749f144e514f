"""Runs an analysis on labels and settings. Everything about a dataset is computed here or in `core`."""
