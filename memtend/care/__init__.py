"""Upkeep of a store: index regeneration, merging, the queue, fixes and backups."""
