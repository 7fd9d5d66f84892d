"""Sentences, words, list markers, dates, paths, globs and word data are each defined once, here."""
