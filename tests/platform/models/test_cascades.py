import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.metrics import roc_auc_score

from swaygraph.models.cascades import factorization, network
from swaygraph.models.cascades.cooccurrence import Cooccurrence, PastCascades
from swaygraph.models.cascades.samples import paired_samples, paper_samples
from swaygraph.models.cascades.timeline import Timeline
from swaygraph.models.registry import Recipe
from swaygraph.times import DAY
from swaygraph.utils.arrays import take
from swaygraph_loaders.frames import snapshot_of
from tests.helpers import table, town_snapshot


@pytest.fixture(scope="module")
def timeline(town):
    return Timeline(town_snapshot(town).history())


def test_one_reading_equals_a_sequence_per_prefix(timeline, monkeypatch):
    monkeypatch.setattr(network, "PIECE", 20)
    rng, net = np.random.default_rng(0), network.PathNetwork(timeline.history.n_users, 6, 5)
    last = rng.choice(len(timeline.user), 60)
    assert timeline.position[last].max() > 20
    queries = timeline.after(last, rng.choice(timeline.history.n_users, 60))
    user, times = net.embed(queries.user), network.query_times(timeline, queries, 0 * last + DAY)
    reading = net.read(timeline, timeline.user, last)
    found = net.answer(reading, user, times, None)
    for k, end in enumerate(last):
        events = np.arange(end - timeline.position[end] % 20, end + 1)
        users = net.embed(timeline.user[events])
        prefix = torch.cat([users, network.event_times(timeline, events)], dim=1)
        sequence = torch.cat([prefix, torch.cat([user[k], times[k]])[None]])
        top = net.upper.lstm(net.lower.lstm(sequence)[0])[0][-1]
        torch.testing.assert_close(found[k], net.output(top)[0])
        torch.testing.assert_close(reading.centre[k], users.mean(dim=0))


def test_paired_samples_are_truthful_and_their_boost_gives_the_true_rate(timeline):
    events = np.tile(np.arange(len(timeline.user)), 3)
    samples = paired_samples(timeline, events, 3, np.random.default_rng(0))
    joined = timeline.history.adoption_time(samples.user, samples.item)
    assert (samples.label == (joined <= samples.now + samples.length)).all()
    assert (joined >= samples.now).all()
    for row in np.flatnonzero(samples.label)[::200]:
        times = timeline.time[timeline.item == samples.item[row]][samples.seen[row] :]
        joiners = (times <= samples.now[row] + samples.length[row]).sum()
        assert samples.boost[row] == pytest.approx(timeline.history.n_users / 3 / joiners)


def test_the_papers_samples_give_the_answer_away_by_their_times(timeline):
    samples = paper_samples(timeline, np.arange(len(timeline.user)), 3, np.random.default_rng(0))
    assert roc_auc_score(samples.label, samples.length > 0) > 0.95


def test_memory_credits_who_came_after_in_other_cascades_only():
    actions = table("""\
        user,item,time
        ann,old,2024-01-01
        bob,old,2024-01-02
        ann,new,2024-01-03
        cat,new,2024-01-04
    """)
    timeline = Timeline(snapshot_of(actions=actions).history())
    keys = np.sort(timeline.history.user_keys)
    memory = Cooccurrence(PastCascades.of(timeline, keys), keys, timeline)
    after_ann_in_new, after_ann_in_old, bob, cat = 0, 2, 1, 2
    events, users = np.repeat([after_ann_in_new, after_ann_in_old], 2), np.tile([bob, cat], 2)
    credit = memory.features(timeline.after(events, users))[:, 3]
    assert (credit > 0).tolist() == [True, False, False, True]


def test_memory_gives_the_same_features_in_any_order_and_company(timeline):
    keys, rng = np.sort(timeline.history.user_keys), np.random.default_rng(0)
    memory = Cooccurrence(PastCascades.of(timeline, keys), keys, timeline)
    queries = timeline.after(rng.choice(len(timeline.user), 300), rng.choice(len(keys), 300))
    alone = [memory.features(take(queries, slice(k, k + 1)))[0] for k in range(300)]
    np.testing.assert_allclose(memory.features(queries), alone, atol=1e-5)


def test_survival_factorization_takes_the_obvious_em_step():
    actions = pd.DataFrame({"user": list("abcbdacd"), "item": list("xxxyyzzz")})
    actions["time"] = pd.to_datetime([0, 1, 3, 2, 5, 1, 2, 7], unit="D")
    timeline = Timeline(snapshot_of(actions=actions, as_of="1970-01-10").history())
    a, s = np.random.default_rng(0).uniform(0.1, 1, (2, 4, 2))
    prior, day = np.array([0.3, 0.7]), timeline.time / DAY
    found = factorization._em_step(timeline, a, s, prior, 9 - day, DAY)

    cascades = [
        dict(zip(timeline.user[timeline.item == c], day[timeline.item == c], strict=True))
        for c in range(3)
    ]
    weights, joins, exposure = [], np.zeros((4, 2)), np.zeros((4, 2))
    for times in cascades:
        before = {u: [v for v in times if times[v] < times.get(u, 9)] for u in range(4)}
        x = np.array(
            [
                sum((a[v] * (times.get(u, 9) - times[v]) for v in before[u]), np.zeros(2))
                for u in range(4)
            ]
        )
        later = [u for u in times if before[u]]
        likelihood = np.prod([s[u] * a[before[u]].sum(0) for u in later], 0) * np.exp(
            -(s * x).sum(0)
        )
        weights.append(g := prior * likelihood / (prior @ likelihood))
        joins[later] += g
        exposure += g * x
    new_s = factorization._shrunk(joins, exposure)
    credit, waiting = np.zeros((2, 4, 2))
    for g, times in zip(weights, cascades, strict=True):
        for v, u in ((v, u) for v in times for u in range(4) if times[v] < times.get(u, 9)):
            waiting[v] += g * new_s[u] * (times.get(u, 9) - times[v])
            if u in times:
                credit[v] += g * a[v] / sum(a[w] for w in times if times[w] < times[u])
    np.testing.assert_allclose(found[1], new_s)
    np.testing.assert_allclose(found[0], factorization._shrunk(credit, waiting))


def test_cox_finds_that_activity_and_active_friends_raise_the_hazard(town):
    *_, activity, friends = Recipe.of("cox").fit(town_snapshot(town), DAY).state["coefficients"]
    assert activity > 0.3
    assert friends > 0.5
