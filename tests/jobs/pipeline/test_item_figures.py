import json
import shutil

import pandas as pd
import pytest

from swaygraph.errors import InputError
from swaygraph.store.publish import predictions
from swaygraph.times import DAY
from tests.attaching import MAPPING, NAMES, attached, everything
from tests.helpers import Inspectable, execute

STORED = "MATCH (i:Item) WHERE i.expected IS NOT NULL RETURN i.id, i.expected, i.expectedHigh"


def republish(graph, **rows):
    """Give the published run other figures: for each item, expected, high and days until."""
    run = graph.published_run()
    items = pd.DataFrame(rows.values(), list(rows), ["expected", "expectedHigh", "until"])
    parts = [run.part(number) for number in range(run.parts)]
    shutil.rmtree(run.folder)
    run.write(parts, items.assign(until=run.as_of + items["until"] * DAY), run.folder)
    graph.rollback(run.id)


def test_items_show_the_published_runs_figures_and_no_others(graph, town, monkeypatch):
    a, b, c = town.items.drop_duplicates("category")["item"][:3]
    graph.load(**town.tables)
    graph.refresh("popularity")
    old = graph.published_run().folder
    (old / "items.parquet").unlink()
    fields = json.loads((old / "run.json").read_text())
    del fields["item_rows"], fields["turnout"]
    (old / "run.json").write_text(json.dumps(fields | {"format": 2}))

    graph.refresh("popularity")
    republish(graph, **{a: (1.5, 4, 9), b: (2.5, 6, 9), c: (3.5, 8, 0), "gone": (1.0, 2, 9)})
    assert execute(graph, STORED) == {(a, 1.5, 4), (b, 2.5, 6)}
    written, write = [], predictions._execute
    monkeypatch.setattr(predictions, "_execute", lambda s, t: (written.append(s), write(s, t)))
    republish(graph, **{a: (1.5, 4, 9), b: (2.5, 7, 9)})
    assert [given["changes"] for query, given in written if query == "publish/items"] == [
        [{"expectedHigh": 7}]
    ]

    graph.privacy_opt_out(categories=town.items.set_index("item").at[a, "category"])
    assert execute(graph, STORED) == {(b, 2.5, 7)}
    graph.rollback(1)
    assert execute(graph, STORED) == set()
    assert graph.turnout()["high"].gt(0).any()
    graph.privacy_erase(town.users.at[0, "user"])
    graph.rollback(2)
    assert execute(graph, STORED) == {(b, 2.5, 7)}
    graph.clean()
    assert execute(graph, STORED) == set()


@pytest.mark.long
def test_a_property_that_an_earlier_version_did_not_write_stays_the_owners(graph, town):
    with attached(graph, town.tables | {"actions": town.actions[::8]}) as theirs:
        execute(graph, "MATCH (m:Meetup) SET m.expected = 'theirs'")
        before = everything(graph)
        with pytest.raises(InputError, match='expected = "sway_expected"'):
            theirs.refresh("popularity")

        # As that version left a graph in which `expected` is the owner's name for the category.
        earlier = {"attach": MAPPING | {"items": MAPPING["items"] | {"category": "expected"}}}
        mark = "CREATE (:Swaygraph {name: 'graph', id: 'g', format: 2, lastRun: 0, \
            lastCommunity: -1, mapping: $mapping})"
        execute(graph, mark, mapping=json.dumps(earlier | {"names": NAMES}))
        with pytest.raises(InputError, match='expected = "sway_expected"'):
            theirs.refresh("popularity")
        theirs.clean()
        assert everything(graph) == before

        execute(graph, mark, mapping=json.dumps(earlier | {"names": NAMES}))
        with Inspectable(attach=MAPPING, names=NAMES | {"expected": "turnout"}) as renamed:
            renamed.refresh("popularity", force=True)
            republish(renamed, **{town.items.at[0, "item"]: (1.5, 4, 9)})
            found = "MATCH (m:Meetup) RETURN DISTINCT m.expected, m.turnout"
            assert execute(graph, found) == {("theirs", None), ("theirs", 1.5)}
            renamed.clean()
        assert everything(graph) == before
