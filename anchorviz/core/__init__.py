"""The anchor algorithms, in NumPy only. Sizes and anchors are (N, 2) arrays of width and height."""
