"""YOLOv5 and YOLOv7."""
