"""Whether to change the anchors, why, and what to do next."""
