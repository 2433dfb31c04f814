"""Every kind of file in a home, and what an erasure does with it. A new kind is added here."""

from enum import StrEnum
from typing import Literal, Self

from swaygraph.utils.files import PARTIAL

# It names no user; the erased are cleared out of it; it is deleted; or it is left, and reported.
OnErasure = Literal["impersonal", "cleared", "deleted", "reported"]


class _Entry(StrEnum):
    """The name of a file or a folder, or a pattern for several."""

    on_erasure: OnErasure

    def __new__(cls, name: str, on_erasure: OnErasure) -> Self:
        entry = str.__new__(cls, name)
        entry._value_, entry.on_erasure = name, on_erasure
        return entry

    @classmethod
    def that_are(cls, *treatments: OnErasure) -> list[Self]:
        return [entry for entry in cls if entry.on_erasure in treatments]


class InHome(_Entry):
    SERVER = "neo4j", "cleared"
    GRAPHS = "graphs", "cleared"
    SUPPRESSIONS = "suppressions", "cleared"
    INBOX = "inbox", "cleared"
    POST_SCORES = "post-scores", "cleared"
    JOURNAL = "last-night.json", "deleted"  # its error may quote an id
    DRAFTS = f"{PARTIAL}*", "reported"
    INBOXES = "inboxes.json", "impersonal"
    REJECTS = "rejected-files.json", "impersonal"
    RESTORE_MARK = "restoring", "impersonal"
    SCHEDULER_LOCK = "schedule.lock", "impersonal"
    WITNESSES = ".lease-*", "impersonal"
    TOKEN = "serve.token", "impersonal"
    GITIGNORE = ".gitignore", "impersonal"


class InGraph(_Entry):
    RUNS = "runs", "cleared"
    CAMPAIGNS = "campaigns", "cleared"
    STAGED = "staged", "deleted"
    SET_ASIDE = "set-aside", "deleted"
    VALUES = "values", "deleted"
    TRACK_RECORD = "track-record.json", "impersonal"
    ERASURE_KEY = "erasure.key", "impersonal"


class InRun(_Entry):
    USERS = "users", "cleared"
    INFLUENCES = "influences", "cleared"
    FORECASTS = "forecasts", "cleared"
    WEIGHTS = "model.npz", "deleted"  # unless it holds only single numbers
    ARRAYS = "arrays", "deleted"
    ITEMS = "items.parquet", "impersonal"
    RECIPE = "model.json", "impersonal"
    MANIFEST = "run.json", "impersonal"
