"""What the trainers of RetinaNet and Faster R-CNN share. Their anchors are sizes times aspect ratios."""
