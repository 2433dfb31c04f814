"""Which row of a file is its header, and which of its columns are ours."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from swaygraph.errors import InputError
from swaygraph.schema.tables import ATTRIBUTE, Table
from swaygraph.utils.progress import log
from swaygraph_loaders.options import ReadOptions

ROWS_SEARCHED = 100


def _ids(words: str) -> str:
    return " ".join(f"{word} {word}id" for word in words.split())


_PERSON = _ids("user member person customer account author actor attendee") + " uid"
_FIRST = " user1 usera userid1 user1id id1 node1 from src " + _ids("source fromuser sender")
_SECOND = " user2 userb userid2 user2id id2 node2 to dst " + _ids("target touser recipient")
_COMMON = {
    "user": _PERSON,
    "item": _ids("item venue event place location poi business product movie cascade") + " iid",
    "friend": _ids("friend contact") + _SECOND,
    "other": _ids("other otheruser friend contact receiver") + _SECOND,
    "follower": _ids("follower subscriber truster trustor fan"),
    "followee": _ids("followee followed following subscription trustee"),
    "time": "timestamp datetime date ts at when epoch unixtime utctime utctimestamp localtime "
    "created createdat createdon creationdate occurredat postedat sentat checkintime checkedinat",
    "status": "rsvp rsvpstatus rsvpresponse",
    "text": "body content message post",
    "dimension": "trait scale",
    "score": "value",
}
# In an interaction, a column like `event` or `location` seldom holds what the other is invited to.
_BETWEEN_USERS = {"user": _PERSON + _FIRST, "item": "itemid eventid productid venueid"}
# Less sure, so not used in a file that already calls its ids by our names.
_LIKELY = {
    "user": "username screenname login",
    "item": "url",
    # In `user, follower` and in `user, followee`, the user is the other end.
    "follower": _PERSON,
    "followee": _PERSON,
    "status": "response answer attending",
    "name": "title displayname fullname username venuename eventname itemname",
    "category": "venuecategory genre",
    "latitude": "lat",
    "longitude": "lon lng long",
    "starts_at": "start starts startat starttime startdate eventdate eventtime",
    "opens_at": "opens",
    "closes_at": "closes",
    "since": "friendssince created createdat startdate validfrom",
    "until": "endedat enddate validto",
}


def letters(name: object) -> str:
    """The same for starts_at, Starts At and startsAt."""
    return re.sub(r"[\s_\-\ufeff]", "", str(name)).lower()


@dataclass(frozen=True)
class WantedTable:
    """A table that is being looked for in a file."""

    name: str
    table: Table
    options: ReadOptions

    @property
    def mapped(self) -> dict[str, str]:
        """The --column flags for this table. An empty name says that there is no such column."""
        given = self.options.columns
        keys = {ours: ours.removeprefix(ATTRIBUTE) for ours in self.table.columns}
        keys |= {ours: own for ours, key in keys.items() if (own := f"{self.name}.{key}") in given}
        ignored = {letters(name) for name in self.options.ignore_columns if self.name == "actions"}
        unread = dict.fromkeys(ignored & {"kind", "amount"}, "")
        return unread | {ours: given[key] for ours, key in keys.items() if key in given}

    def candidates(self, header: Iterable[object]) -> dict[str, list[int]]:
        """For each of our columns that the header has, the positions with the best claim to it."""
        names, mapped = [letters(name) for name in header], self.mapped
        columns = [ours for ours in self.table.columns if mapped.get(ours) != ""]
        found: dict[str, list[int]] = {}

        def claim(spellings: dict[str, str]) -> None:
            for ours in columns:
                taken = {at for places in found.values() for at in places}
                known = spellings.get(ours, "").split()
                places = [at for at, name in enumerate(names) if name in known and at not in taken]
                if places and ours not in found:
                    found[ours] = places

        claim({ours: letters(theirs) for ours, theirs in mapped.items()})
        claim({ours: letters(ours) for ours in columns})
        claim({ours: letters(ours.removeprefix(ATTRIBUTE)) for ours in columns})
        in_our_words = all(letters(ours) in names for ours in self.table.needed)
        claim(_COMMON | (_BETWEEN_USERS if len(self.table.users) == 2 else {}))
        if not in_our_words:
            alone = {ours: f"{_LIKELY[ours]} id" for ours in self.table.needed[:1] if self._lone}
            claim(_LIKELY | alone)
        return found

    def loosely(self, name: str) -> str | None:
        """The column of ours for which this is a less sure name."""
        known = (ours for ours in self.table.columns if ours in _LIKELY)
        return next((ours for ours in known if letters(name) in _LIKELY[ours].split()), None)

    def is_header(self, row: Iterable[object]) -> bool:
        return self.candidates(row).keys() >= set(self.table.needed)

    def find_header(self, file: str, rows: Sequence[Sequence[str]]) -> int | None:
        """The position of the first row that has our columns, or of the one that was named."""
        if (number := self.options.header_row) is not None:
            return number - 1 if 0 < number <= len(rows) else None
        at = next((at for at, row in enumerate(rows) if self.is_header(row)), None)
        if at:
            if _filled(rows[at - 1]) >= _filled(rows[at]):
                raise InputError(
                    f"{file}: row {at + 1} looks like a header, but the row above it looks like "
                    f"part of the table. If it is the header, pass --header-row {at + 1}. "
                    f"Row 1 has {_listed(rows[0])}; {self._advice(self.table.needed[0])}"
                )
            log.info("%s: the header is row %d, and what is above it is skipped.", file, at + 1)
        return at

    def positions(self, file: str, header: Sequence[object]) -> dict[str, int]:
        """Where each of our columns is, in the table's order."""
        found = self.candidates(header)
        if not self.is_header(header):
            raise self.no_header(file, [[str(name) for name in header]])
        for ours, places in found.items():
            if len(places) > 1:
                rivals = [header[at] for at in places]
                alike = len(set(map(letters, rivals))) == 1
                advice = "Rename one." if alike else f"Choose, as in --column {ours}={rivals[0]}."
                raise InputError(
                    f"{file} has more than one column {ours!r}: {_listed(rivals)}. {advice}"
                )
        return {ours: found[ours][0] for ours in self.table.columns if ours in found}

    def no_header(self, file: str, rows: Sequence[Sequence[str]]) -> InputError:
        best = max(rows, key=lambda row: (len(self.candidates(row)), _filled(row)), default=[])
        if not _filled(best):
            return InputError(f"{file} is empty. It needs a header on line 1, at least.")
        missing = [ours for ours in self.table.needed if ours not in self.candidates(best)]
        if not missing:
            return InputError(f"{file} has no row {self.options.header_row} to be its header.")
        return InputError(
            f"{file} has no column {' and no '.join(map(repr, missing))}. "
            f"Its header has {_listed(best)}; {self._advice(missing[0])}"
        )

    @property
    def _lone(self) -> bool:
        return len(self.table.needed) == 1

    def _advice(self, ours: str) -> str:
        return (
            f"say which is which, as in --column {ours}=NAME. For a file with no header, pass "
            f"--header {','.join(self.table.needed)}; for an unusual one, --separator or --format."
        )


def _filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _listed(names: Sequence[object]) -> str:
    return ", ".join(repr(str(name).strip()[:60]) for name in names[:30] if str(name).strip())
