"""Which kind of fault lies behind a ServerError."""

from neo4j import exceptions

_REJECTIONS = ("ClientError.Schema.", "ClientError.Statement.", "DatabaseError.Statement.")


def unreachable(error: BaseException | None) -> bool:
    return error is not None and isinstance(error.__cause__, exceptions.DriverError)


def timed_out(error: BaseException) -> bool:
    return _code_has(error, "LockClientStopped", "TransactionTimedOut")


def rejected(error: BaseException) -> bool:
    """The server objects to the change itself, say by a constraint, and would object again."""
    return _code_has(error, *_REJECTIONS)


def declined(error: BaseException) -> bool:
    """The server is well, but does not know the function or will not run it for this login."""
    return _code_has(error, "ClientError.Statement.", "ClientError.Procedure.", "Forbidden")


def _code_has(error: BaseException, *parts: str) -> bool:
    cause = error.__cause__
    return isinstance(cause, exceptions.Neo4jError) and any(p in str(cause.code) for p in parts)
