"""Finds the stores of a tree, and knows the layout of each, the role of each file and where links lead."""
