"""How people spell a yes, a no and nothing, in files and in attached graphs alike."""

YES: tuple[str, ...] = ("yes", "going", "attending", "attended", "accepted", "confirmed")
YES += ("approved", "registered", "checked in", "checked_in")
NO: tuple[str, ...] = ("no", "declined", "cancelled", "canceled")
NO += ("not attending", "not_attending", "not going", "not_going")
_TRUTHS = dict.fromkeys(["true", "t", "y"], True) | dict.fromkeys(["false", "f", "n"], False)
STATUSES = dict.fromkeys(YES, True) | dict.fromkeys(NO, False) | _TRUTHS
FLAGS = _TRUTHS | {"yes": True, "1": True, "no": False, "0": False}

NULLS = ("", r"\n", "null", "(null)", "na", "<na>", "nan", "nat")
MISSING = (*NULLS, "none", "n/a", "#n/a", "-", "-infinity", "{}", "[]")  # but not as a status
