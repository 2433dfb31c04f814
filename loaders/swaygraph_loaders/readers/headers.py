"""Which row of a file is its header, and which of its columns are ours."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from swaygraph.errors import InputError
from swaygraph.schema.tables import ATTRIBUTE, Table
from swaygraph.utils.progress import log
from swaygraph_loaders.options import ReadOptions

ROWS_SEARCHED = 100


def _ids(words: str) -> str:
    return " ".join(f"{word} {word}id" for word in words.split())


_PERSON = _ids("user member person customer account author actor attendee") + " uid"
_FIRST = " user1 usera userid1 user1id id1 node1 from src startid fromnodeid " + _ids(
    "source fromuser sender"
)
_SECOND = " user2 userb userid2 user2id id2 node2 to dst endid tonodeid " + _ids(
    "target touser recipient"
)
_COMMON = {
    "user": _PERSON,
    "item": _ids("item venue event place location poi business product movie cascade") + " iid",
    "friend": _ids("friend contact") + _SECOND,
    "other": _ids("other otheruser friend contact receiver") + _SECOND,
    "follower": _ids("follower subscriber truster trustor fan"),
    "followee": _ids("followee followed following subscription trustee"),
    "time": "timestamp datetime date dt ts at when epoch unixtime utctime utctimestamp localtime "
    "created createdat createdon creationdate occurredat postedat sentat checkintime checkedinat",
    "status": "rsvp rsvpstatus rsvpresponse attendeestatus approvalstatus gueststatus",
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
    "followee": f"{_PERSON} followees followeeids",
    "friend": "friends friendids",
    "status": "response answer attending",
    "name": "title displayname fullname username venuename eventname itemname",
    "category": "venuecategory genre",
    "latitude": "lat",
    "longitude": "lon lng long",
    "starts_at": "start starts startat starttime startdate eventdate eventtime",
    "opens_at": "opens",
    "closes_at": "closes",
    "since": "timestamp friendssince created createdat startdate validfrom",
    "until": "endedat enddate validto",
}
# In a file of items, a venue or a location is more often where the item is.
_OF_ITEMS = ["itemid", "eventid", " ".join(["id", *re.findall(r"\w+id", _COMMON["item"])])]
_KNOWN = {*_COMMON, *" ".join([*_COMMON.values(), *_LIKELY.values(), _FIRST]).split()}
_GIVEN_ITEM = "given item"
# As in user_id:token from RecBole, and userId:ID(User) for Neo4j's importer.
_TYPE = r":(?:token|float|double|int|long|string|boolean|id|(?:local)?datetime|date)(?:_seq|\W.*)?$"


def letters(name: object) -> str:
    """The same for starts_at, Starts At, startsAt, # starts_at and starts_at:date."""
    return re.sub(rf"(?<=.){_TYPE}|^[#%/:]+|[\s_\-\ufeff]", "", str(name).strip().lower())


@dataclass(frozen=True)
class WantedTable:
    """A table that is being looked for in a file. `partition` has the columns in its path."""

    name: str
    table: Table
    options: ReadOptions
    partition: dict[str, str] = field(default_factory=dict)

    @property
    def constants(self) -> dict[str, str]:
        """Columns that have one value for the whole file, and yield to the file's own."""
        return self.partition | ({_GIVEN_ITEM: self.options.item} if self.options.item else {})

    @property
    def mapped(self) -> dict[str, str]:
        """The --column flags for this table. An empty name says that there is no such column."""
        is_given = self.options.item and self.table.users and self.table.items
        given = {**self.options.columns} | ({"item": _GIVEN_ITEM} if is_given else {})
        keys = {ours: ours.removeprefix(ATTRIBUTE) for ours in self.table.columns}
        keys |= {ours: own for ours, key in keys.items() if (own := f"{self.name}.{key}") in given}
        ignored = {letters(name) for name in self.options.ignore_columns if self.name == "actions"}
        unread = dict.fromkeys(ignored & {"kind", "amount"}, "")
        return unread | {ours: given[key] for ours, key in keys.items() if key in given}

    def candidates(self, header: Iterable[object]) -> dict[str, list[int]]:
        """For each of our columns that the header has, the positions with the best claim to it."""
        names, mapped = [letters(name) for name in header], self.mapped
        constants = [letters(name) for name in self.constants]
        names += [name for name in constants if name not in names]
        columns = [ours for ours in self.table.columns if mapped.get(ours) != ""]
        found: dict[str, list[int]] = {}

        def claim(spellings: dict[str, str], among: list[str] = names) -> None:
            for ours in columns:
                taken = {at for places in found.values() for at in places}
                known = set(spellings.get(ours, "").split()).intersection(among)
                known -= {name[:-4] + "date" for name in known if name.endswith("time")}
                places = [at for at, name in enumerate(among) if name in known and at not in taken]
                if places and ours not in found:
                    found[ours] = [at for at in places if names[at] not in constants] or places

        claim({ours: letters(theirs) for ours, theirs in mapped.items()})
        claim({ours: letters(ours) for ours in columns})
        claim({ours: letters(ours.removeprefix(ATTRIBUTE)) for ours in columns})
        in_our_words = all(letters(ours) in names for ours in self.table.needed)
        ignored = set(map(letters, self.options.ignore_columns))
        names[:] = ["" if name in ignored else name for name in names]
        own = ["" if name in constants else name for name in names]
        for spellings in _OF_ITEMS if self.name == "items" else ():
            claim({"item": spellings})
        claim(_COMMON | (_BETWEEN_USERS if len(self.table.users) == 2 else {}))
        if not in_our_words:
            first, *more = self.table.needed
            alone = {} if more else {first: f"{_LIKELY[first]} id"}
            claim(_LIKELY | alone, own)
        years = " ".join(f"{s}year" for s in ("", "date") if {f"{s}month", f"{s}day"} <= {*names})
        claim({"time": years})
        claim({"since": years}, own)  # a folder's date says when the ties were exported
        return found

    def loosely(self, name: str) -> str | None:
        """The column of ours for which this is a less sure name."""
        known = (ours for ours in self.table.columns if ours in _LIKELY)
        return next((ours for ours in known if letters(name) in _LIKELY[ours].split()), None)

    def is_header(self, row: Iterable[object]) -> bool:
        return self.candidates(row).keys() >= set(self.table.needed)

    def start(self, file: str, rows: Sequence[Sequence[str]]) -> tuple[int, bool]:
        """The position of the table's first row, and whether that is the header to go by."""
        number = self.options.header_row
        at = next((at for at, row in enumerate(rows) if _filled(row)), None)
        if self.options.header and at is not None:
            if number == 0 or self.is_header(rows[at]):
                return at, number != 0
            if is_titled := _is_titled(rows[at:], self.options.header.split(",")):
                advice = "If it is data, pass --header-row 0."
                log.warning("%s: row %d is skipped as a header. %s", file, at + 1, advice)
            return at + is_titled, False
        if number is not None and 0 < number <= len(rows):
            return number - 1, True
        at = next((at for at, row in enumerate(rows) if self.is_header(row)), None)
        if at is None or number is not None:
            raise self.no_header(file, rows)
        if at:
            if _filled(rows[at - 1]) >= _filled(rows[at]):
                raise InputError(
                    f"{file}: row {at + 1} looks like a header, but the row above it looks like "
                    f"part of the table. If it is the header, pass --header-row {at + 1}. "
                    f"Row 1 has {_listed(rows[0])}; {self._advice(self.table.needed[0])}"
                )
            log.info("%s: the header is row %d, and what is above it is skipped.", file, at + 1)
        return at, True

    def positions(self, file: str, header: Sequence[object]) -> dict[str, int]:
        """Where each of our columns is, in the table's order."""
        found = self.candidates(header)
        if not self.is_header(header):
            raise self.no_header(file, [[str(name) for name in header]])
        for ours, places in found.items():
            if len(places) > 1:
                rivals = [[*header, *self.constants][at] for at in places]
                alike = len(set(map(letters, rivals))) == 1
                advice = "Rename one." if alike else f"Choose with --column {ours}=NAME."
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

    def _advice(self, ours: str) -> str:
        one = ", or give the one item of all its rows with --item ID" if self.table.users else ""
        return (
            f"say which is which, as in --column {ours}=NAME{one if ours == 'item' else ''}. For a "
            f"file with no header, name its columns, as in --header {','.join(self.table.needed)}; "
            "for an unusual one, pass --separator or --format."
        )


def _is_titled(rows: Sequence[Sequence[str]], names: list[str]) -> bool:
    """Whether most cells of the first row are names of columns, or words above numbers."""

    def is_title(cell: str, at: int) -> bool:
        below = "".join(row[at] for row in rows[1:] if at < len(row))
        is_name = letters(cell) in _KNOWN or re.search(r"[ _]id$|[a-z]I[dD]$", cell) is not None
        return is_name or (cell.isalpha() and bool(re.fullmatch(r"[\d\WTZ]*\d[\WZ]*", below)))

    cells = zip(rows[0], names, strict=False)
    titles = [is_title(cell.strip(), at) for at, (cell, name) in enumerate(cells) if name]
    return sum(titles) > len(titles) / 2


def _filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _listed(names: Sequence[object]) -> str:
    return ", ".join(repr(str(name).strip()[:60]) for name in names[:30] if str(name).strip())
