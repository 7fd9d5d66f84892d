"""Adds, removes and rewrites the entries of an index, and merges two versions of one."""
