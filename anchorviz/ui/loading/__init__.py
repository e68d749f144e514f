"""Getting labels in: the picker, the questions about them, and the header that names the loaded set."""
