"""These errors reach a user as one line, without a traceback."""


class MemtendError(Exception):
    """The command could not run (exit 2). The message names the file and the cause."""


class UnreadableError(MemtendError):
    """One file could not be read. The message is the cause alone; the other files are still checked."""


class UnavailableError(UnreadableError):
    """This kind of clone does not have the file's text. The user is told so, and nothing is blocked."""
