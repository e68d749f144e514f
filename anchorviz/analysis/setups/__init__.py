"""Compares setups. A setup is an input size, a detection head and, optionally, a tile size."""
