"""Puts the hooks and the merge driver into a clone, and tells whether they are in effect."""
