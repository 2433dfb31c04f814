"""Ids that are plainly something else."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from swaygraph.utils.progress import log

# What cp1252 shows for a byte in the middle of a character of UTF-8.
_TAIL = f"[{bytes(range(0x80, 0xC0)).decode('cp1252', 'ignore')}]"
# Text files are refused for these, since the true id is lost. Each has a byte that it must hold.
DAMAGED = {
    "a spreadsheet has rounded (export it again as text)": (r"\d(?:[.,]\d+)?E\+\d\d", "+"),
    "is garbled UTF-8 (export it again, all in one encoding)": (
        f".*(?:[ÂÃÅÐ]{_TAIL}|[â-èð]{_TAIL}{_TAIL}).*",
        "\xc3",
    ),
}
_ODD = {f"one that {cause}": pattern for cause, (pattern, _) in DAMAGED.items()} | {
    "a footer, such as Total": r"(?i:(?:grand |sub)?totals?:?|sum:?|```|-{3,})",
    "a word for a missing value": r"(?i:null|none|nan|n/a|undefined)|NA|<NA>",
    "a header": r"(?i:(?:user|friend|follower|followee|item|source|target)(?:[ _]?id)?)",
    "a comment": r"(?:#+|%+|//|--) .*",
    "a list": r"\[.*[,'\"].*\]|\{.*,.*\}|\[\]|\{\}|[^|]+(?:\|[^|]+){2,}|\d+(?:[ ,;|] ?\d+)+",
    "text in quotes": r"\".*\"|'.*'",
    "a whole number with .0 added, which makes it another id": r"\d+\.0",
}


def warn_of_spoilt_ids(ids: pd.Index, role: str) -> None:
    """Ids stay as typed, but these were probably not meant so. `ids` has no repeats."""
    odd = ids[ids.str.fullmatch("(?:" + "|".join(_ODD.values()) + ")")]
    for what, pattern in _ODD.items():
        if len(found := odd[odd.str.fullmatch(f"(?:{pattern})")]):
            log.warning("%d of the %s look like %s: %r.", len(found), role, what, found[0][:60])
    accented = pa.array(ids[~ids.str.isascii()])
    if twins := len(accented) - len(pc.unique(pc.utf8_normalize(accented, "NFD"))):
        log.warning(
            "%d ids of %s differ from another only in having an accent as a separate character. "
            "They are kept apart, unless you pass --compose-accents.",
            *(twins, role),
        )
