"""Which input size, head and tiles to train with."""
