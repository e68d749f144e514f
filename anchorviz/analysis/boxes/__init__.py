"""From labels to the boxes that the network sees."""
