import sys
from pathlib import Path

import nbformat
import networkx as nx
import pytest
from nbclient import NotebookClient

from swaygraph.errors import InputError
from swaygraph_jobs import Swaygraph


def test_networks_tensors_and_objects_hold_what_is_published(published, town, tmp_path):
    truth = {(source, target): p for source, target, p in town.truth.itertuples(index=False)}
    leader = published.query("top-influencers").iloc[0]
    forecasts = published.query("forecasts", user=leader["user"], limit=1000)
    likely = dict(zip(forecasts["item"], forecasts["probability"], strict=True))

    network = published.to_networkx()
    assert nx.get_edge_attributes(network, "probability") == truth
    assert network.nodes[leader["user"]]["influence"] == leader["influence"]
    nx.write_graphml(network, tmp_path / "network.graphml")  # it takes plain values only

    tensors = published.to_torch_geometric()
    assert tensors.validate()
    users, items = tensors["user"].id, tensors["item"].id

    def edges(kind, heads):
        pairs = [(users[tail], heads[head]) for tail, head in tensors[kind].edge_index.T.tolist()]
        return dict(zip(pairs, tensors[kind].probability.tolist(), strict=True))

    assert edges("influences", users) == pytest.approx(truth)
    found = {i: p for (u, i), p in edges("likely_to", items).items() if u == leader["user"]}
    assert found == pytest.approx(likely)
    assert tensors["user"].community[users.index(leader["user"])] == leader["community"]

    repository, User, Item, Community = published.objects()
    person = repository.get(User, leader["user"])
    assert (person.name, person.influence) == (leader["name"], leader["influence"])
    for ties, end in ((person.influences_out, 0), (person.influences_in, 1)):
        found = {(tie.source.id, tie.target.id): tie.probability for tie in ties}
        assert found == {pair: p for pair, p in truth.items() if pair[end] == person.id}
    assert {forecast.item.id: forecast.probability for forecast in person.forecasts} == likely
    assert person.forecasts[0].probability == max(likely.values())
    assert person in [f.user for f in repository.get(Item, forecasts.at[0, "item"]).audience]
    assert person in repository.get(Community, person.community).members


def test_an_empty_graph_gives_empty_networks(graph):
    assert len(graph.to_networkx()) == 0
    assert graph.to_torch_geometric()["influences"].edge_index.shape == (2, 0)


def test_objects_name_the_missing_extra(graph, monkeypatch):
    monkeypatch.setitem(sys.modules, "py2neo", None)
    monkeypatch.delitem(sys.modules, "swaygraph.store.read.objects", raising=False)
    with pytest.raises(InputError, match=r"\.\[py2neo\]"):
        graph.objects()


@pytest.mark.long
def test_the_notebook_runs_on_real_data(data, tmp_path, monkeypatch):
    notebook = nbformat.read(Path(__file__).parents[3] / "docs/gowalla.ipynb", as_version=4)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    monkeypatch.setenv("SWAYGRAPH_MODEL", "ic-em")
    client = NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}})
    try:
        client.execute()
    finally:
        Swaygraph(tmp_path / ".swaygraph-gowalla").db_stop()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("image/png" in output.get("data", {}) for output in outputs)
    assert '"totals":{"people":' in (tmp_path / "swaygraph-report.html").read_text()
