"""What an agent reads: search results, caveats, scopes and the context of a session."""
