"""Only jobs that need no earlier data make a database or a home."""

import pytest

from swaygraph.errors import InputError
from swaygraph_jobs import Swaygraph
from swaygraph_jobs.evaluation.snapshots import open_snapshot
from tests.helpers import table

FRIENDS = table("user,friend\nann,bob\nbob,cy")


def test_from_a_subfolder_nothing_is_made_and_the_home_is_named(tmp_path):
    (tmp_path / ".swaygraph").mkdir()
    (tmp_path / "sub").mkdir()
    lost = Swaygraph(tmp_path / "sub/.swaygraph")
    for call in (
        lambda: lost.privacy_erase(["ann"]),
        lambda: lost.privacy_opt_out(["ann"]),
        lambda: lost.privacy_export("ann"),
        lambda: lost.exclude(["ann"]),
        lambda: lost.load(friends=FRIENDS, remove=True),
        lambda: lost.load(friends=FRIENDS, remove=True, dry_run=True),
        lambda: lost.query("top-influencers"),
        lambda: lost.audience("gig"),
        *(lost.refresh, lost.status, lost.rollback, lost.clean, lost.evaluate, lost.db_browser),
        *(lost.values_forecast, lost.campaigns, lost.export_influence),
    ):
        with pytest.raises(InputError, match=f"no database.*Did you mean {tmp_path}/.swaygraph"):
            call()
    assert "Did you mean" in lost.doctor()["detail"].iloc[-1]
    assert lost.load(friends=FRIENDS, dry_run=True).at[0, "new"] == 2
    assert list((tmp_path / "sub").iterdir()) == []


def test_an_outside_graph_gets_no_second_home_in_a_subfolder(graph, tmp_path):
    graph.load(friends=FRIENDS)
    with Swaygraph(tmp_path / "sub/home") as lost:
        for call in (lambda: lost.privacy_erase(["ann"]), lost.clean):
            with pytest.raises(InputError, match=f"files are in {graph.settings.home}"):
                call()
        assert len(lost.cypher("MATCH (user:User) RETURN user")) == 3
    assert not (tmp_path / "sub").exists()


@pytest.mark.long
def test_a_server_that_stood_in_for_louvain_holds_no_graph_until_a_load(own_server):
    tables = {"friends": FRIENDS, "actions": table("user,item,time\nann,gig,2024-01-01")}
    assert len(open_snapshot(own_server, tables).communities()) == 3
    with pytest.raises(InputError, match="no database"):
        own_server.privacy_erase(["ann"])
    assert own_server.load(friends=FRIENDS, replace=True).at[0, "new"] == 2
