"""Matching rules: which anchors train on which boxes."""
