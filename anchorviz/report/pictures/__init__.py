"""Pictures as SVG: anchors on objects, and small drawings that explain the method."""
