"""What notes are about: today's files, their history, and the manifests among them."""
