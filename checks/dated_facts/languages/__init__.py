"""The words that the check looks for. Data only."""
