"""Runs the checks and decides what blocks: new against old, baseline, suppression, verdict."""
