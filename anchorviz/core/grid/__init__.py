"""Anchors of RetinaNet and Faster R-CNN: all combinations of sizes and aspect ratios, at every grid position."""
