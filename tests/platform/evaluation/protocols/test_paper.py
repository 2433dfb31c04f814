import numpy as np
import pandas as pd
import pytest

from swaygraph.errors import InputError
from swaygraph.evaluation.comparison import compare_models
from swaygraph.evaluation.protocols.paper import PaperProtocol
from swaygraph.models.registry import Recipe
from swaygraph.times import NEVER
from tests.helpers import table, town_snapshot


@pytest.fixture(scope="module")
def protocol(town):
    return PaperProtocol(town_snapshot(town))


def test_the_examples_follow_the_papers_rules(town, protocol):
    rows = pd.concat(fold.rows.assign(fold=k) for k, fold in enumerate(protocol.folds()))
    assert not rows.duplicated(["user", "item"]).any()
    first = town.actions.groupby(["user", "item"], as_index=False)["time"].min()
    first = first[first.groupby("user")["item"].transform("size") >= 10]
    rows = rows.merge(first, how="left")
    assert rows["label"].equals(rows["time"].notna())
    assert set(rows["user"]) <= set(first["user"]) < set(town.actions["user"])

    theirs = first.rename(columns={"user": "source", "time": "then"})
    seen = rows.merge(town.truth, left_on="user", right_on="target").merge(theirs)
    counted = seen[~(seen["then"] > seen["time"])].groupby(["user", "item"]).size()
    assert counted.to_dict() == rows.set_index(["user", "item"])["active_friends"].to_dict()

    per_fold = pd.crosstab([rows["user"], rows["fold"]], rows["label"])
    assert per_fold[True].equals(per_fold[False])
    spread = pd.crosstab(rows["user"], rows["fold"])
    assert (spread.max(axis=1) - spread.min(axis=1)).max() == 2


def test_a_model_is_shown_no_held_out_action(protocol):
    tested = next(protocol.folds())
    for fold in (tested, protocol.validation()):
        history, train = fold.known.history(), fold.train
        shown = set(zip(history.ties.source[train.tie], train.item[train.pair], strict=True))
        shown |= set(zip(train.user, train.item, strict=True))
        for rows in (history.actions, history.visits):
            shown |= set(zip(rows.user, rows.item, strict=True))
        for asked in (tested.test, fold.test):
            assert shown.isdisjoint(zip(asked.user, asked.item, strict=True))
            assert (asked.adopted == NEVER).all()


def test_with_no_times_and_no_influence_no_model_beats_a_coin(town):
    # Any leak of the labels would show as skill here.
    rng = np.random.default_rng(0)
    everything = town.users[["user"]].merge(pd.DataFrame({"item": range(1500)}), how="cross")
    actions = everything[rng.random(len(everything)) < 0.04].astype("str")
    protocol = PaperProtocol(town_snapshot(town, actions=actions))
    names = ["g-sidl", "l-sidl", "cc-sidl", "lt", "ic-em", "popularity"]
    found = compare_models(
        protocol, {name: Recipe.of(name) for name in names}, protocol.folds()
    ).table
    assert found["auc"].between(0.45, 0.53).all(), found


def test_hidden_activity_thins_the_inputs_and_keeps_the_examples(town, protocol):
    half = PaperProtocol(town_snapshot(town), visible=0.5)
    np.testing.assert_array_equal(half.examples.item, protocol.examples.item)
    assert len(half.examples.tie) / len(protocol.examples.tie) == pytest.approx(0.5, abs=0.05)


def test_too_little_data_is_refused(town):
    with pytest.raises(InputError, match="0 users have that many"):
        PaperProtocol(town_snapshot(town, actions=table("user,item\nada,cafe")))


@pytest.mark.parametrize(("of", "column"), [("users", "user"), ("items", "item")])
def test_popularity_counts_what_it_is_set_to(protocol, of, column):
    fold = protocol.validation()
    model = Recipe.of("popularity", {"of": of}).build()
    known = pd.Series(getattr(fold.known.history().actions, column)).value_counts()
    expected = known.reindex(getattr(fold.test, column), fill_value=0)
    np.testing.assert_array_equal(model.classify(fold.known, fold.test), expected)
