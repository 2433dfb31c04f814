"""Failures that a user can act on. The command line prints them without a traceback."""


class SwaygraphError(Exception):
    exit_code = 1


class InputError(SwaygraphError):
    """A file, an id or a setting is wrong. Trying again unchanged will not help."""

    exit_code = 2


class MissingExtraError(InputError):
    def __init__(self, work: str, extra: str) -> None:
        # By path, since the project is not on PyPI, where its name could be anyone's.
        advice = f'In a clone of swaygraph, run: pip install ".[{extra}]"'
        super().__init__(f"{work} needs libraries that are not installed. {advice}")


class RefusedError(SwaygraphError):
    """The quality gate refused a run. The published answers are unchanged."""

    exit_code = 3


class ServerError(SwaygraphError):
    """The database could not be started or reached, or it failed a request."""

    exit_code = 4


class DiskError(SwaygraphError):
    """A file could not be written. Whatever it was to replace is unchanged."""

    exit_code = 74  # EX_IOERR


class BusyError(SwaygraphError):
    """Another job holds the lease."""

    exit_code = 75  # EX_TEMPFAIL
