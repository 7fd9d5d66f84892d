"""This package holds the only code that runs git."""
