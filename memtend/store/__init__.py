"""The store model: discovery, layouts, documents, links and blocks, from disk or from git."""
