"""Selects boxes from the labels and scales them to the network's input."""
