"""Columns that tell one kind of action from another. Left unread, all their rows would be a yes."""

import re

import pandas as pd

from swaygraph.schema.status_words import FLAGS, YES
from swaygraph_loaders.readers.cells import tidy

_SAMPLE = 1000

# Values and names are matched as lower-case words, with single spaces between them.
_UNDONE = (
    r"(?:declin|cancell?|refund|reject|refus|revok|revers|void)(?:e|ed|ation|al)?"
    r"|returned|deleted|denied|withdrawn|chargeback|absent|no ?show|wait ?list(?:ed)?"
)
_DONE = (
    r"(?:view|page ?view|brows|search|click|impression|open|play|watch|read|rat|comment|lik|sav"
    r"|favou?rit|fav|pv|shar|download|visit|cart|wishlist|add(?:ed)? ?to ?\w+|checkout|order|buy"
    r"|bought|purchas|sale|paid|transaction|convert|regist[er]+|attend|check(?:ed)? ?in|accept"
    r"|confirm|approv|complet|com|go)(?:e|ed|s|ing)?|interested|present|success(?:ful)?"
)
_REFUSAL = re.compile(
    rf"(?:\w+ )?(?:{_UNDONE}|return|expired|failed|abandoned|dislike|skip|skipped|dismissed"
    r"|remove|removed|un(?:like|follow|subscribe|paid|confirmed)d?|regrets|maybe|tentative|pending"
    r"|invited|requested|blocked|waiting list|no (?:response|reply|answer|thanks)|thumbs? down"
    rf"|(?:not|did ?n[o ]?t|can ?n?[o ]?t|will not|won ?t|unable to) (?:{_DONE}|make it))"
    r"(?: (?:by|from) \w+| order| item)?"
)
_KIND = re.compile(rf"(?:(?:item|product|page|begin) )?(?:{_DONE})(?: (?:item|product|page))?")
_AGREED = {*YES, "paid", "completed", "true", "y", "t"}
_NOES = {word for word, meaning in FLAGS.items() if not meaning}

_DOING = "event|action|activity|interaction|behaviou?r|engagement|attendance|rsvp|reply|response"
_KINDS_NAME = re.compile(
    rf"(?:(?:{_DOING}|transaction|feedback|order|record) ?)?(?:type|kind)(?: id| code)?"
    rf"|(?:user )?(?:{_DOING}|answer|decision|outcome|verb)|action ?(?:name|code)"
    rf"|(?:{_DOING}|order) ?state"
    r"|(?!marital|member|account|loyalty|employment).*status(?: id| code)?"
    r"|(?:will|can|are) you (?:be )?(?:attend|com|go|join).*"
)
_DESCRIBING_NAME = re.compile(
    r".*(?:category|genre|tag|title|name|country|nationality|language|lang|locale|city"
    r"|comment|note|remark|review|message|text|description)s?(?: code)?"
)
_FLAG_NAME = r"(?:is |was |has |did )?(?:{})(?: at| on| date| time| amount| flag)?"


def telling_values(name: str, column: pd.Series, rows: pd.DataFrame) -> list[str]:
    """The column's values that show that not every row is the same yes, judged with its name.

    `rows` has our columns. Among ties, which have no `item`, only refusals tell.
    """
    title = _words(name)
    if re.fullmatch(_FLAG_NAME.format(_UNDONE), title) and "until" not in rows:
        values = _distinct(name, column)
        return list(values[~values.str.lower().isin(_NOES) & ~values.str.fullmatch("[0.]+")])
    if title in ("quantity", "qty"):  # tills record a return as a negative sale
        return [value for value in _distinct(name, column) if value.startswith("-")]
    sample = _distinct(name, column.head(_SAMPLE))
    is_prose = len(sample) > max(3, min(len(column), _SAMPLE) / 2) and _is_wordy(sample)
    if is_prose or len(sample) > _SAMPLE / 2:
        return []

    said = {value: _words(value) for value in _distinct(name, column)[:_SAMPLE]}
    of_kinds = bool(_KINDS_NAME.fullmatch(title))
    if of_kinds or re.fullmatch(_FLAG_NAME.format(f"{_DONE}|label"), title):
        noes = _NOES if of_kinds or FLAGS.keys() >= set(said.values()) else set()
    else:  # beside a status, a plain no answers some other question
        noes = {"no"} if "item" in rows and "status" not in rows else set()
    refusals = [value for value, words in said.items() if _REFUSAL.fullmatch(words)]
    kinds = [value for value, words in said.items() if _KIND.fullmatch(words)]
    answers = [value for value, words in said.items() if words in FLAGS]
    # A few such words among others are chance, as in titles, or NO among countries.
    known = len({*refusals, *kinds, *answers})
    if _DESCRIBING_NAME.fullmatch(title) and not of_kinds and known < max(2, len(said) / 3):
        return []
    if of_kinds or known > len(said) / 2:
        refusals += [value for value in answers if said[value] in noes]
    if refusals and (of_kinds or known >= len(said) / 5):
        return refusals
    if "item" not in rows or len(distinct := set(said.values())) < 2 or distinct <= _AGREED:
        return []
    if len({said[value] for value in kinds}) > 1 and known >= len(said) / 3:
        return kinds
    return list(said) if of_kinds and not _describes(rows["item"], column) else []


def _distinct(name: str, column: pd.Series) -> pd.Series:
    try:
        values = tidy(pd.Series(column.unique())).dropna().astype("str")
    except (TypeError, ValueError, NotImplementedError):  # lists, pictures and the like
        return pd.Series([], dtype="str")
    return values[values != name]  # files joined end to end repeat their header


def _words(text: str) -> str:
    """The same for addToCart, ADD_TO_CART and "Add to cart"."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", text[:200]).lower().strip()


def _is_wordy(values: pd.Series) -> bool:
    return bool(values.str.count(" ").median() >= 3)


def _describes(ids: pd.Series, column: pd.Series) -> bool:
    """Whether each id keeps to one value, over more repeats than chance would allow."""
    pairs = pd.DataFrame({"id": ids, "value": tidy(column)}).dropna()
    repeats = pairs.duplicated("id").sum()
    unlike = 1 - (pairs["value"].value_counts(normalize=True) ** 2).sum()
    return bool(repeats * unlike >= 1 and pairs.duplicated().sum() == repeats)
