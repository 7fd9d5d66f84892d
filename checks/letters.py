"""The table with which checks glance at a text's words before they read it."""

LETTERS = bytes(byte if 97 <= byte <= 122 else 32 for byte in bytes(range(256)).lower())
"""For `bytes.translate`: ASCII letters in lower case, and a space for any other byte."""
