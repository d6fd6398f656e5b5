"""The errors that passtime raises for its user to read. The command line prints them and exits with 2."""


class PasstimeError(Exception):
    """Something that the user can put right. The message names the cause and, where known, the remedy."""


class InputError(PasstimeError):
    """An input that cannot be read. The message starts with the input's name."""
