"""Sentences, words, list markers, dates, paths, globs and word data. Each is defined here once."""
