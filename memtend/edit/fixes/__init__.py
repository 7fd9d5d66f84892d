"""One function for each fix. Each returns a plan and writes nothing."""
