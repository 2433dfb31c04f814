import numpy as np
import pytest
import torch

from swaygraph.history import exposures
from swaygraph.models import training
from swaygraph.models.registry import Recipe
from swaygraph.models.sidl.config import SidlConfig
from swaygraph.models.sidl.examples import balanced_examples
from swaygraph.models.sidl.signals import friends
from swaygraph.models.sidl.towers import Tower
from swaygraph.simulation import simulate_town
from swaygraph.snapshot import Community, Ego
from swaygraph.times import DAY, NEVER
from swaygraph.utils.arrays import mix
from swaygraph_loaders.frames import snapshot_of
from tests.helpers import table, town_snapshot
from tests.platform.models.slow_sidl import dense_inputs, linear, trained_alone


def test_each_user_has_as_many_negatives_as_positives(town):
    examples, tally = balanced_examples(town_snapshot(town).history(), seed=0)
    done = examples.adopted < NEVER
    for rows in (done, ~done):
        counts = np.bincount(examples.user[rows], minlength=len(tally.done))
        np.testing.assert_array_equal(counts, np.minimum(*tally))


@pytest.mark.parametrize("name", ["l-sidl", "ifc-sidl"])
def test_batched_networks_match_dense_ones_trained_one_by_one(town, name):
    snapshot = town_snapshot(town)
    history = snapshot.history()
    pairs, _ = balanced_examples(history, seed=0)
    label = pairs.adopted < NEVER
    changes = {"layers": "12-6", "epochs": 3, "dropout": 0, "learning_rate": 0.02}
    model = Recipe.of(name, changes, preset="paper").build()
    model.fit_examples(snapshot, pairs, label)

    inputs, column_keys = dense_inputs(history, pairs, with_target=name == "ifc-sidl")
    keys = mix(history.user_keys[pairs.user], history.item_keys[pairs.item], label)
    truth, expected = torch.tensor(label).float(), np.zeros(len(pairs))
    owner = pairs.user if name == "l-sidl" else snapshot.community_of(history)[pairs.user]
    for own in owner == np.unique(owner)[:, None]:
        network = trained_alone(model.config, column_keys, inputs[own], truth[own], keys[own])
        expected[own] = network(inputs[own])[:, 0].detach()
    assert expected.std() > 0.03
    np.testing.assert_allclose(model.classify(snapshot, pairs), expected, atol=2e-3)


@pytest.mark.parametrize("name", ["l-sidl", "ic-sidl", "ifc-sidl"])
def test_a_network_is_the_one_that_its_subgraph_alone_gives(town, name):
    whole = town_snapshot(town)
    members, scope = whole.communities().loc[lambda labels: labels == 1].index, Community(1)
    if name == "l-sidl":
        members = [town.actions["user"].value_counts().index[30]]
        scope = Ego(members[0])
    inside = whole.history(scope).users.index
    assert len(members) < len(inside) < len(town.users)
    part = town_snapshot(
        town,
        friends=town.friends[town.friends.isin(inside.tolist()).all(axis=1)],
        actions=town.actions[town.actions["user"].isin(inside)],
    )

    def logits(snapshot):
        history = snapshot.history()
        pairs = exposures.of_users(history, slice(0, history.n_users))
        pairs = pairs.take(history.users.index[pairs.user].isin(members))
        return Recipe.of(name).fit(snapshot, DAY).forecaster(snapshot).logits(pairs)

    expected = logits(whole)
    assert expected.std() > 0.05
    np.testing.assert_allclose(logits(part), expected, atol=1e-3)


@pytest.fixture
def three_communities():
    """Ann, Amy and Al are community 0, the four Bs are 1, and Cy, a stranger to Ann, is 2."""
    snapshot = snapshot_of(
        friends=table("user,friend\nann,amy\nann,bea\nal,cy\nbea,ben\nbo,bud"),
        actions=table("""\
            user,item,time
            amy,x,2024-01-05
            bea,x,2024-01-03
            bo,x,2024-01-01
            bud,x,2024-01-09
            al,x,2024-01-01
            cy,x,2024-01-01
            amy,y,2024-01-05
            ben,y,2024-01-01
            amy,z,2024-01-05"""),
    )
    history = snapshot.history()
    group = np.array(["abc".index(name[0]) for name in history.users.index])
    ann = np.full(3, history.users.index.get_loc("ann"))
    return history, exposures.of_pairs(history, ann, np.arange(3)), group


@pytest.mark.parametrize(
    ("name", "settings", "expected"),
    [
        ("g-sidl", {}, [{"id", "amy", "bea"}, {"id", "amy"}, {"id", "amy"}]),
        ("ifc-sidl", {}, [{"id", "amy", "bea"}, {"id", "amy"}, {"id", "amy"}]),
        ("l-sidl", {}, [{"amy", "bea"}, {"amy"}, {"amy"}]),
        ("ic-sidl", {}, [{"id", "amy"}] * 3),
        ("cc-sidl", {"rule": "any"}, [{"id", "amy", 1}, {"id", "amy", 1}, {"id", "amy"}]),
        ("cc-sidl", {"rule": "majority"}, [{"id", "amy", 1}, {"id", "amy"}, {"id", "amy"}]),
        # Bud did x after Ann's last active friend, and does not count.
        ("cc-sidl", {"rule": "fraction"}, [{"id", "amy", 0.5}, {"id", "amy", 0.25}, {"id", "amy"}]),
    ],
)
def test_what_each_variant_is_shown(three_communities, name, settings, expected):
    history, pairs, group = three_communities
    model = Recipe.of(name, settings, preset="paper").build()
    model.state["user_group"] = group
    signals = model.signals(history, pairs, group)
    names = dict(zip(history.user_keys, history.users.index, strict=True))
    names[mix(history.users.at["ann", "key"])[0]] = "id"
    shown = [set(), set(), set()]
    for pair, key, value in zip(signals.pair, signals.key, signals.value, strict=True):
        shown[pair].add(names.get(key, value))
    assert shown == expected
    assert len(signals.pair) == sum(map(len, expected))


@pytest.mark.parametrize(("steps", "amy_and_bea"), [(6, [2, 1]), (1, [1, 0])])
def test_a_cell_reads_the_latest_friends_in_time_order(three_communities, steps, amy_and_bea):
    history, pairs, _ = three_communities
    assert friends(history, pairs, steps).step.tolist() == [*amy_and_bea, 1, 1]


@pytest.mark.parametrize(("cell", "kind"), [("lstm", torch.nn.LSTM), ("gru", torch.nn.GRU)])
def test_batched_cells_match_torchs(cell, kind):
    tower, generator = Tower(SidlConfig(layers=(5,), cell=cell)), torch.Generator().manual_seed(0)
    towers = torch.randn(2, len(tower.untrained(0)), generator=generator)
    sums, lengths = torch.randn(4, 2, 3, 5, generator=generator), np.array([[1, 4, 2], [3, 1, 4]])
    found = tower.forward(
        towers, sums, torch.tensor(np.arange(4)[:, None, None] < lengths)[..., None]
    )

    first_bias, (from_input, from_state, last) = tower.unpack(towers)
    for (network, sample), length in np.ndenumerate(lengths):
        reference, weights = kind(5, 5), {}
        for name, (weight, bias) in {"ih_l0": from_input, "hh_l0": from_state}.items():
            weights |= {f"weight_{name}": weight[network].T, f"bias_{name}": bias[network, 0]}
        reference.load_state_dict(weights)
        first, *friends_in_turn = sums[:length, network, sample]
        steps = torch.stack([first, *(first + friend for friend in friends_in_turn)])
        output = reference((steps + first_bias[network]).relu())[0][-1]
        expected = linear(last[0][network], last[1][network])(output)[0]
        torch.testing.assert_close(found[network, sample], expected)


def test_a_step_touches_no_more_weights_in_a_larger_town(monkeypatch):
    touched, take = [], training.RowOptimizer.take

    def counting(self, table, rows):
        touched.append(take(self, table, rows))
        return touched[-1]

    monkeypatch.setattr(training.RowOptimizer, "take", counting)
    most = []
    for users in (150, 1200):
        snapshot = town_snapshot(simulate_town(users=users, actions_per_user=10))
        Recipe.of("g-sidl", {"batch_size": 32, "epochs": 1}).fit(snapshot, DAY)
        most.append(np.mean([values.numel() for values in touched]))
        touched.clear()
    assert most[1] < 1.5 * most[0]


def test_someone_who_has_gone_quiet_is_expected_to_do_less():
    rows = [
        f"{user},{k},2024-{month}-{k + 1:02}"
        for user, month in (("a", "01"), ("b", "12"))
        for k in range(9)
    ]
    snapshot = snapshot_of(actions=table("\n".join(["user,item,time", *rows])))
    forecaster = Recipe.of("g-sidl").fit(snapshot, 30 * DAY).forecaster(snapshot)
    quiet, busy = forecaster.predict(table("user,item\na,new\nb,new"), 30 * DAY)
    assert busy > 5 * quiet
