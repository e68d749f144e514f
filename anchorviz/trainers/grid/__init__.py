"""The trainers of RetinaNet and Faster R-CNN, whose anchors are sizes times aspect ratios."""
