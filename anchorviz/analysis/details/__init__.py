"""The data for the tables and pictures of a result."""
