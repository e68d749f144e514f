"""Anchors: the summary and the four main views."""
