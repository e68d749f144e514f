"""Turns the user's options into the settings of an analysis. Always do that through `resolver.resolve`."""
