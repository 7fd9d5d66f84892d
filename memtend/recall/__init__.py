"""Writes to a store and recalls from it, through the same gate."""
