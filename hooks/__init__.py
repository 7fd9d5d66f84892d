"""One console script per pre-commit hook id: argv in, exit code out."""
