"""Input that is larger than these limits is refused instead of read."""

FILE_BYTES = 8 * 1024 * 1024
FRONTMATTER_BYTES = 64 * 1024
FRONTMATTER_DEPTH = 20
MARKDOWN_ELEMENTS = 200_000
CREDENTIAL_CANDIDATES = 30_000
"""The credential check looks closely at no more than this many places in one file."""
STORE_FILES = 100_000
CODE_FILE_BYTES = 32 * 1024 * 1024
"""A larger file is not searched for what notes cite."""
TRACED_CHARACTERS = 500_000
"""A longer note is not held against the code, and its facts get no age: each is searched for in every version."""
EVIDENCE_LINES = 500
"""One piece of evidence spans at most this many lines."""
