"""Each pre-commit hook id has a console script here, which takes arguments and returns an exit code."""
