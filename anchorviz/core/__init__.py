"""Anchor arithmetic, on NumPy alone. Sizes and anchors are (N, 2) arrays of width and height."""
