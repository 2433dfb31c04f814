"""How people spell a yes and a no, in files and in attached graphs alike."""

YES = ("yes", "going", "attending", "attended", "accepted", "confirmed")
NO = ("no", "declined", "cancelled", "canceled")
_TRUTHS = dict.fromkeys(["true", "t", "y"], True) | dict.fromkeys(["false", "f", "n"], False)
STATUSES = dict.fromkeys(YES, True) | dict.fromkeys(NO, False) | _TRUTHS
FLAGS = _TRUTHS | {"yes": True, "1": True, "no": False, "0": False}
