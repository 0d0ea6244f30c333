"""The errors that users are meant to read."""


class ArfError(ValueError):
    """Bad input or a failed tool. The message names the cause and the remedy."""


class BoardReset(ArfError):
    """A board has lost what its forest had learnt. It now holds a fresh one, and takes `write_state`."""
