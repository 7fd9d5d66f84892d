"""Git hooks that keep the Markdown memory of coding agents true."""

__version__ = "0.1.0"
