"""The error that users are meant to read."""


class ArfError(ValueError):
    """Bad input or a failed tool. The message names the cause and the remedy."""
