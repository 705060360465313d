"""The error that users are shown."""


class InconsegError(Exception):
    """A fault that the user can mend. Its message is one line, with the cause and the fix."""
