"""Anchors of RetinaNet and Faster R-CNN: sizes times aspect ratios, at every position of a grid."""
