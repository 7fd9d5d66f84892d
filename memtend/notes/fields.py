"""The frontmatter keys that memory systems use, under each of their names."""

DESCRIPTION = ("description", "summary")
TYPE = ("type", "kind")
IDENTITY = ("id", "card_id", "topic", "name")
REVIEWED = ("last_reviewed", "last_reviewed_at", "reviewed_at", "last_verified", "verified_at")
EXPIRY = ("fresh_until", "expires_at", "expires", "valid_until")
STAMPS = ("date", "created", "created_at", "modified", "updated", "updated_at", "last_updated")
EVIDENCE = ("evidence", "sources", "source", "refs", "links")
CONFIDENCE = ("confidence",)
SEPARATE_FROM = ("separate_from",)
