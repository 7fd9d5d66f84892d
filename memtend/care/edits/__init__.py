"""Every edit of a user's notes is a plan, which the editor previews or applies and `undo` takes back."""
