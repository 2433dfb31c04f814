"""Whatever is done, in whatever order, no output names a person who asked not to be named."""

import random
import re
import shutil
from contextlib import suppress

import pandas as pd
import pytest

from swaygraph.errors import InputError, RefusedError
from swaygraph.simulation import simulate_town
from swaygraph.store.read.queries import catalogue
from swaygraph.workspace import suppressions
from swaygraph_jobs import Swaygraph
from tests.helpers import answers, empty, execute
from tests.jobs.privacy.test_privacy import traces
from tests.jobs.test_crashes import kill_at

# Each id and name holds a tag like qz7q, which no escaping changes.
AWKWARD = ["@{}", "+39 {}", "-{}", "={}+1", "00{}", "o'{}", '{},"x"', "名前{}", "<b>{}\\", "{}.0"]
TAG = r"qz\d+q"
STEPS = ["load", "refresh", "rollback", "clean", "opt_out", "opt_in", "exclude", "erase", "draw"]


class Operator:
    """Carries out steps, and remembers who must not be named."""

    def __init__(self, graph, folder, seed):
        self.graph, self.folder, self.random = graph, folder, random.Random(seed)
        town = simulate_town(users=40, actions_per_user=12, influence=1.5, seed=seed)
        self.ids = [AWKWARD[n % len(AWKWARD)].format(f"qz{n}q") for n in range(len(town.users))]
        new = dict(zip(town.users["user"], self.ids, strict=True))
        self.tables = {name: rows.replace(new) for name, rows in town.tables.items()}
        self.tables["users"] = pd.DataFrame({"user": self.ids, "name": self.ids})
        self.tables["items"] = town.items[["item", "category"]]
        self.item = town.actions["item"].value_counts().index[3]
        self.opted_out, self.excluded, self.erased = set(), set(), set()
        self.dumps, self.drawn, self.models = [], 0, ["friend-count", "ic-em"]

    def play(self, steps):
        for done, step in enumerate(steps, 1):
            getattr(self, step)()
            shown = set(re.findall(TAG, "".join(self.outputs())))
            hidden = self.opted_out | self.excluded | self.erased
            assert not shown & set(re.findall(TAG, "".join(hidden))), steps[:done]
            assert shown or not self.graph.status().published, steps[:done]
            for user in self.erased:
                assert not traces(self.graph, user, re.search(TAG, user)[0]), steps[:done]

    def someone(self):
        """Often one who has made a request before, since those can undo each other."""
        asked = sorted(self.opted_out | self.excluded | self.erased)
        return self.random.choice(asked if asked and self.random.random() < 0.3 else self.ids)

    def load(self):
        self.graph.load(**self.tables)

    def refresh(self):
        with suppress(RefusedError):
            self.graph.refresh(self.random.choice(self.models))

    def rollback(self):
        with suppress(InputError):
            self.graph.rollback()

    def clean(self):
        self.graph.clean()

    def opt_out(self):
        self.opted_out.add(user := self.someone())
        self.graph.privacy_opt_out(user)

    def opt_in(self):
        if self.opted_out:
            self.opted_out.remove(user := self.random.choice(sorted(self.opted_out)))
            with suppress(InputError):
                self.graph.privacy_opt_in(user)

    def exclude(self):
        self.excluded.add(user := self.someone())
        self.graph.exclude(user)

    def erase(self):
        self.erased.add(user := self.someone())
        self.graph.privacy_erase(user)

    def draw(self):
        self.drawn += 1
        with suppress(InputError):
            self.graph.audience(self.item, campaign=f"round {self.drawn}", holdout=0.3)

    def dump(self):
        self.dumps.append(self.graph.db_dump(self.folder / f"{len(self.dumps)}.zip"))

    def restore(self):
        self.graph.db_restore(self.random.choice(self.dumps), force=True)

    def outputs(self):
        graph, item = self.graph, self.item
        near = [*sorted(self.opted_out | self.excluded | self.erased)[:2], self.someone()]
        asks = [
            graph.export_influence,
            graph.privacy_audit,
            lambda: graph.audience(item),
            lambda: graph.seeds(40),
            lambda: graph.explain(near[-1], item),
            lambda: graph.who_is_next(item),
            lambda: graph.report(self.folder / "report.html").read_text(),
            *(lambda n=name: graph.campaign_arms(n) for name in graph.campaigns()["campaign"]),
        ]
        for name, _, parameters in catalogue().values():
            for user in near if any(p.kind == "user" for p in parameters) else near[:1]:
                values = {"user": user, "item": item, "community": 0, "number": 99}
                given = {p.name: values[p.kind] for p in parameters}
                given |= {"b": self.ids[0]} if "b" in given else {}
                asks.append(lambda name=name, given=given: graph.query(name, **given))
        for ask in asks:
            # Nothing may be published, or an erasure may have taken the run's model.
            with suppress(InputError):
                found = ask()
                yield found if isinstance(found, str) else found.to_csv()


@pytest.mark.long
def test_nobody_is_named_who_asked_not_to_be(graph, tmp_path):
    operator = Operator(graph, tmp_path, seed=1)
    operator.play(["load", "refresh", "draw", *operator.random.sample(STEPS, len(STEPS)), "load"])


@pytest.mark.long
def test_requests_outlive_restores_even_one_that_is_killed_or_over_a_broken_database(
    own_server, tmp_path, command
):
    graph, operator = own_server, Operator(own_server, tmp_path, seed=2)
    operator.models = ["friend-count"]
    steps = ["erase", "opt_out", "exclude", "refresh", "rollback", "clean"]
    operator.random.shuffle(steps)
    # A dump restarts the server, which is then slow to plan every query. The test above asks for
    # the outputs after each of these steps, so this one does so only after the restore.
    for step in ("load", "refresh", "draw", "dump", *steps):
        getattr(operator, step)()
    operator.play(["restore"])
    category = operator.tables["items"].at[0, "category"]
    graph.privacy_opt_out(categories=category)
    requests = graph.privacy_opt_out(), graph.exclusions()

    def assert_they_hold():
        for found, wanted in zip(
            (graph.privacy_opt_out(), graph.exclusions()), requests, strict=True
        ):
            pd.testing.assert_frame_equal(found, wanted)
        assert answers(graph)["influences"]
        assert (category,) not in execute(graph, "MATCH ()-[:LIKELY_TO]->(i) RETURN i.category")

    # An earlier version kept them in the database alone.
    shutil.rmtree(graph.settings.home / "suppressions")
    words = "db", "restore", operator.dumps[0], "--force", "--home", graph.settings.home
    graph.close()
    kill_at("swaygraph_jobs.admin.backup:_replace", 1, *words)
    users = "--cypher", "MATCH (user:User) RETURN user.id", "--home", graph.settings.home
    shown = set(re.findall(TAG, command("query", *users, "--format", "csv").stdout))
    assert shown == set(re.findall(TAG, "".join(set(operator.ids) - operator.erased)))
    with Swaygraph(graph.settings.home) as reader:
        assert not reader.export_influence().isin(operator.erased).any(axis=None)
    assert_they_hold()

    graph.db_stop()
    for store in graph.server.data.glob("databases/*/neostore*"):
        store.write_text("broken")
    shutil.rmtree(graph.settings.home / "graphs")
    operator.restore()
    operator.play(["load"])
    assert_they_hold()


def test_a_restore_joins_erasures_that_were_made_with_two_keys(graph, tmp_path):
    """On the shared server, which stands in for a private one that has just been restored."""
    friends = pd.DataFrame({"user": ["ann", "bob", "cy"], "friend": "dee"})
    settings = graph.settings.model_copy(update={"neo4j_uri": None})
    graph.privacy_erase("ann")
    suppressions.save(graph.connection, settings)
    empty(graph)
    graph.load(friends=friends)
    graph.privacy_erase("bob")
    settings.restore_mark.touch()
    assert suppressions.reinstate(graph.connection, settings)
    with Swaygraph(
        tmp_path / "other", erasure_key=(graph.folder / "erasure.key").read_text()
    ) as other:
        other.load(friends=friends)
    assert execute(graph, "MATCH (user:User) RETURN user.id") == {("cy",), ("dee",)}
