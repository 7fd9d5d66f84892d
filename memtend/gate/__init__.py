"""The gate runs the checks and decides what blocks, given the config, the baseline and what was there before."""
