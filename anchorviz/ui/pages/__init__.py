"""The four places of the top navigation."""
