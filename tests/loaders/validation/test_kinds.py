import json
import logging

import pandas as pd
import pytest

from swaygraph.errors import InputError
from swaygraph_jobs.cli.logs import _Json
from swaygraph_loaders.validation.checking import check_tables


def actions(name, values):
    """Twelve rows, in which four users each do three items, with the values in turn."""
    cells = values.split("|") if isinstance(values, str) else values
    rows = [(f"u{n % 4}", f"i{n % 3}", "2024-01-01") for n in range(12)]
    column = [cells[n % 5 % len(cells)] for n in range(12)]
    return pd.DataFrame(rows, columns=["user", "item", "time"]).assign(**{name: column})


@pytest.mark.parametrize("as_file", [False, True])
@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("action", "viewed|purchased|refunded"),
        ("event_type", "view|cart|purchase"),
        ("type", "Push|Fork|Watch"),
        ("behaviorType", [1, 2, 4]),
        ("event_name", "page_view|session_start|add_to_cart"),
        ("category", "purchase|refund"),
        ("tipo", "viewed|purchased"),
        ("Order Status", "Attending|Not Attending|Checked In"),
        ("Order Status", "Not Attending"),
        ("review_status", "approved|invited"),
        ("state", "shipped|Cancelled by customer|packed"),
        ("Will you attend?", "Of course|Sadly I am away"),
        ("joined", "Yes|No"),
        ("attended", [True, False]),
        ("clicked", [1, 0]),
        ("is_refund", [0, 0, 1]),
        ("cancelled_at", "|2024-01-02"),
        ("Quantity", [2, -1]),
    ],
)
def test_a_column_of_kinds_or_refusals_is_refused_until_ignored(read, name, values, as_file):
    rows = actions(name, values)
    source = rows.to_csv(index=False) if as_file else rows
    with pytest.raises(InputError, match="--ignore-column") as refusal:
        read("actions", source)
    assert f"the column {name!r}" in str(refusal.value)
    assert len(read("actions", source, ignore_columns=[name])) == 12
    assert len(read("actions", source, columns={"status": ""})) == 12


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("action", "purchased"),
        ("action", "View|view|action|"),
        ("Order Status", "Attending|Checked In"),
        ("category", "Non-fiction|Returns|Play|Jazz"),
        ("country", "NO|SE"),
        ("state", "CA|NY"),
        ("ticket_type", "VIP|General"),
        ("device", "phone|desktop"),
        ("comment", "no|Loved it|Could not go last time, so I am glad|meh"),
        ("title", "No Country for Old Men|Declined|Up|Heat"),
        ("rating", [0, 1, 5]),
        ("views", [0, 1, 7]),
        ("is_mobile", [True, False]),
        ("cancelled", "no|"),
        ("quantity", [1, 3]),
        ("labels", [["a"], ["b", "c"]]),
    ],
)
def test_a_harmless_column_is_not_refused(read, name, values):
    assert len(read("actions", actions(name, values))) == 12


def test_a_column_of_kinds_is_read_unless_it_is_ignored(read):
    rows = actions("kind", "viewed|purchased")
    assert {row[-1] for row in read("actions", rows)} == {"viewed", "purchased"}
    assert len(read("actions", rows, ignore_columns=["kind"])[0]) == 3
    rows = rows.rename(columns={"kind": "action"})
    with pytest.raises(InputError, match=r"--column 'actions\.kind=action'"):
        read("actions", rows)
    assert read("actions", rows, columns={"actions.kind": "action"})[0][-1] == "viewed"


def test_a_kind_of_item_is_not_a_kind_of_action(read):
    rows = actions("event_type", "")
    rows["event_type"] = rows["item"].map({"i0": "concert", "i1": "talk", "i2": "talk"})
    assert len(read("actions", rows)) == 12


def test_kinds_of_tie_all_count(read):
    assert len(read("friends", "user,friend,type,close\na,b,family,yes\na,c,work,no")) == 2


def test_a_status_does_not_excuse_kinds_and_outlasts_ignoring_them(read):
    rows = actions("action", "viewed|purchased").assign(status=["yes", "no"] * 6, photos="no")
    with pytest.raises(InputError, match="'action'"):
        read("actions", rows)
    assert [row[3] for row in read("actions", rows, ignore_columns=["Action"])] == [True, False] * 6


def test_one_refund_far_down_a_file_is_found(read):
    with pytest.raises(InputError, match="'refunded'"):
        read("actions", "user,item,what\n" + "a,x,purchased\n" * 5000 + "b,x,refunded\n")


def test_json_logs_name_columns_and_hide_cells(caplog):
    check_tables({"actions": actions("Device Type", "phone").assign(**{"ada@example.org": 1})})
    with pytest.raises(InputError) as refusal:
        check_tables({"actions": actions("action", "secret|column 'ada'")})
    logging.getLogger("swaygraph").error("%s", refusal.value)
    unused, refused = (json.loads(_Json().format(record))["message"] for record in caplog.records)
    assert unused.endswith("not using the columns 'Device Type', [hidden].")
    assert "the column 'action' holds answers or kinds, such as [hidden], [h" in refused
    assert "secret" not in refused
    assert "ada" not in refused
