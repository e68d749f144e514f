"""Train: the setup, the config and commands, and the results."""
