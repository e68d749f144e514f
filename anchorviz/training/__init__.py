"""Finished training runs: read their results, and compare those with the current and with the learned anchors."""
