"""Sorting actions by what their kinds mean: into answers, signals and payments."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from swaygraph.errors import InputError
from swaygraph.history.history import pair_codes
from swaygraph.history.side import Payments, SideInformation, Signals
from swaygraph.schema.interpretation import ActionKinds
from swaygraph.utils.arrays import Bools, Columns, Floats, Ints, run_starts, sort_order, take, where

_MOST_SHOWN = 50
# Only for the lines that an error suggests.
_UNDOING = "refund|cancel|return|chargeback|declin|void"
_COUNTING = "purchas|buy|bought|order|paid|^book(ed|ing)?$|attend|regist|check.?in"


class Log(NamedTuple):
    user: Ints = np.zeros(0, np.int32)
    item: Ints = np.zeros(0, np.int32)
    time: Ints = np.zeros(0, np.int64)
    yes: Bools = np.zeros(0, bool)


class ActionGroup(NamedTuple):
    """Some actions of one kind, which may be "". `amount` is empty, or has one for each."""

    kind: str
    log: Log
    amount: Floats = np.zeros(0)


def require_known_kinds(groups: Sequence[ActionGroup], kinds: ActionKinds | None) -> None:
    """Counted alike, views and refunds would pass for purchases."""
    found = Counter[str]()
    for group in groups:
        found[_spelled(group.kind)] += len(group.log.user)
    meanings = kinds.meanings() if kinds else {"": "counts"}
    unknown = [kind for kind, count in found.most_common() if count and kind not in meanings]
    if not unknown or (kinds is None and len(+found) == 1):
        return
    lines = {name: list(getattr(kinds, name, ())) for name in ActionKinds.model_fields}
    for kind in unknown[:_MOST_SHOWN]:
        guess = "counts" if re.search(_COUNTING, kind) else "signals"
        lines["undoes" if re.search(_UNDOING, kind) else guess].append(kind)
    if not lines["counts"]:
        lines["counts"] = [""] if found[""] or not lines["signals"] else [lines["signals"].pop(0)]
    counts = [f"{kind or 'none'} ({n:,})" for kind, n in (+found).most_common(_MOST_SHOWN)]
    lacking = f"does not list {unknown[0]!r}" if kinds else "does not say which of them count"
    raise InputError(
        f"The actions are of these kinds: {', '.join(counts)}. swaygraph.toml {lacking}. "
        "Put these lines in it, and move any kind that is in the wrong list:\n\n[actions]\n"
        + "\n".join(f"{k} = {json.dumps(v, ensure_ascii=False)}" for k, v in lines.items())
    )


def sorted_out(
    groups: Sequence[ActionGroup], kinds: ActionKinds | None
) -> tuple[Log, SideInformation]:
    """The answers, and the rest. With no `kinds` all count; with them, the unlisted are ignored."""
    meanings = kinds.meanings() if kinds else {}
    answers = [Log()]
    signals: dict[str, list[Signals]] = defaultdict(list)
    payments = [Payments()]
    for kind, log, amount in groups:
        known = (log.user >= 0) & (log.item >= 0)
        match meanings.get(_spelled(kind), "ignore" if kinds else "counts"):
            case "counts":
                answers.append(where(log, known))
                if len(amount):
                    payments.append(take(Payments(*log[:3], amount), known & log.yes))
            case "undoes":
                answers.append(where(log._replace(yes=np.zeros_like(log.yes)), known))
            case "signals":
                signals[_spelled(kind)].append(take(Signals(*log[:3]), known & log.yes))
    by_kind = {kind: _once_each(in_order(signals[kind])) for kind in sorted(signals)}
    return _one_answer_each(in_order(answers)), SideInformation(
        by_kind, payments=in_order(payments)
    )


def in_order(parts: Sequence[Columns]) -> Columns:
    """Tables that begin with a user, an item and a time, as one that is sorted by those."""
    rows = type(parts[0])(*map(np.concatenate, zip(*parts, strict=True)))
    rows = type(rows)(*(column.astype(np.int32, copy=False) for column in rows[:2]), *rows[2:])
    return take(rows, sort_order(*rows[:3]))


def _spelled(kind: str) -> str:
    return kind.strip().lower()


def _firsts(rows: Log | Signals) -> Bools:
    return run_starts(pair_codes(rows.user, rows.item)) | run_starts(rows.time)


def _once_each(rows: Signals) -> Signals:
    return where(rows, _firsts(rows))


def _one_answer_each(log: Log) -> Log:
    """For each user, item and time. A no outweighs a yes, as a refund on the day of a sale does."""
    if (first := _firsts(log)).all():
        return log
    return take(log, first)._replace(yes=np.minimum.reduceat(log.yes, np.flatnonzero(first)))
