"""Which format the files have, and which of them belong together."""
