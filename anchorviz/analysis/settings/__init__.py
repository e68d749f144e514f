"""From what a user gives to the settings of an analysis. `resolver.resolve` is the only route."""
