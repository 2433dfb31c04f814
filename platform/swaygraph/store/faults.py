"""What the driver's faults mean to a user, and which kind lies behind a ServerError."""

import ssl

from neo4j import exceptions

from swaygraph.errors import InputError, ServerError, SwaygraphError

BAD_URI = "NEO4J_URI should look like neo4j://host:7687."
TOO_OLD = "That is too old for swaygraph. Use Neo4j 5.26 or later."

_REJECTIONS = ("ClientError.Schema.", "ClientError.Statement.", "DatabaseError.Statement.")


def explanation(error: Exception, server: str) -> SwaygraphError:
    match error:
        case exceptions.AuthError():
            advice = "Check NEO4J_USERNAME and NEO4J_PASSWORD."
            return ServerError(f"{server} refused the login. {advice}")
        case exceptions.Forbidden():
            return ServerError(
                f"{server} denies this login a privilege: {error.message}\nTo write, swaygraph "
                "needs MATCH, WRITE, NAME MANAGEMENT, CONSTRAINT MANAGEMENT and INDEX MANAGEMENT."
            )
        case exceptions.Neo4jError():
            return ServerError(f"{server} answered: {error.message}")
        case exceptions.UnsupportedServerProduct():
            return InputError(f"{server} speaks no version of Bolt that we know. {TOO_OLD}")
        case exceptions.ConfigurationError():
            return InputError(BAD_URI)
    return ServerError(f"Cannot reach {server}: {_why_unreachable(error)}")


def _why_unreachable(error: BaseException) -> str:
    """With a neo4j:// address the driver speaks only of routing, and the cause lies deeper."""
    causes = [error]
    while inner := getattr(causes[-1], "exceptions", [causes[-1].__cause__])[0]:
        causes.append(inner)
    root, said = causes[-1], " ".join(map(str, causes))
    if isinstance(root, ssl.SSLCertVerificationError):
        return (
            f"its TLS certificate is not trusted ({root.verify_message}). Name its authority's "
            "certificate in SSL_CERT_FILE, or for a self-signed one use neo4j+ssc:// in NEO4J_URI."
        )
    if "encrypted connection" in said:
        return "the TLS handshake failed. If the server has no TLS, use neo4j:// in NEO4J_URI."
    if "looks like HTTP" in said:
        return "that port serves HTTP. NEO4J_URI needs the Bolt port, which is usually 7687."
    if "handshake response" in said:
        return "it did not answer the greeting. If it requires TLS, use neo4j+s:// in NEO4J_URI."
    return str(root) or str(error)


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
