"""The box table, with its splits, image sizes and class names."""
