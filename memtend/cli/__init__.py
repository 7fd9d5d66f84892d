"""The command line parses, calls and prints. `main.py` has the table of commands."""
