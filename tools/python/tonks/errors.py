"""The exceptions and the warnings of the package."""


class ReadError(Exception):
    """A folder is no run's, or a file in it is missing or damaged."""


class DeckError(ValueError):
    """A deck or an option is not valid, so nothing was run or changed. The command line gives the exit status 2."""


class RunError(RuntimeError):
    """A run has failed, or it is over. The command line gives the exit status 1."""


class TonksWarning(UserWarning):
    """What the command line prints as a warning."""
