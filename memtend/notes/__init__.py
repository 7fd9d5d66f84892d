"""Turns a file's bytes into a document with a header and blocks, in which credentials are masked."""
