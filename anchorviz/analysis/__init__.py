"""Labels and settings to one result. All that is computed about a set is computed here or in `core`."""
