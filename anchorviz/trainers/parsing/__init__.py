"""Readers for the languages that configs are written in. They know nothing of any one trainer."""
