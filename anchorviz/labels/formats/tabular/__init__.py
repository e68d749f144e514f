"""Tables whose columns are named by a header or by the user."""
