"""The search for YOLO's anchors, which are a free list of widths and heights."""
