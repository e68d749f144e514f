"""The anchor search for YOLO, whose anchors are any list of widths and heights."""
