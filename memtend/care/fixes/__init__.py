"""Fixes. Each makes a plan and writes nothing; `runs` applies a plan with a backup, and `undo` takes it back."""
