"""Matching rules, one per module. A rule says which anchors are trained on which boxes."""
