"""What the tables and pictures show about a result."""
