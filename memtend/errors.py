"""The errors that reach a user as one line."""


class MemtendError(Exception):
    """The command could not run (exit 2). The message names the file and the cause."""


class UnreadableError(MemtendError):
    """One file could not be read. The message is the cause alone; the other files are still checked."""


class UnavailableError(UnreadableError):
    """This kind of clone does not have the file's text. That is said, and blocks nothing."""
