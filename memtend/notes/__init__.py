"""From a file's bytes to a masked document: its source, header, blocks and cache."""
