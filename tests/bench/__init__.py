"""Runs the collection and its peers side by side on the lab."""
