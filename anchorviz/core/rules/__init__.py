"""Matching rules: which anchors train on which boxes. A rule is one module here."""
