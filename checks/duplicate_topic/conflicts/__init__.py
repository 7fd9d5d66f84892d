"""Finds two lines that give one named thing different values or states."""
