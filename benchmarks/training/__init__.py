"""Trains small detectors to compare anchor layouts by mAP. `docs/training.md` gives the method."""
