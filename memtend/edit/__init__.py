"""Every edit of a user's file: a plan, the one runner that previews or applies it, and undo."""
