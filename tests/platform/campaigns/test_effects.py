import numpy as np
import pandas as pd
import pytest

from benchmarks.campaigns import Setting, cascade, coverage, simulate
from swaygraph.campaigns.effects import Assignment, effects
from swaygraph.campaigns.exposure import Edges, likely_paths, near


def edges(*rows):
    return Edges(*map(np.array, zip(*rows, strict=True)))


def test_the_planted_truth_tells_an_own_invitation_from_a_friends():
    # 0 and 1 bring each other, 2 brings 3, and 4 comes unasked and brings 5.
    live = edges((0, 1, 1), (1, 0, 1), (2, 3, 1), (4, 5, 1))
    came, direct = cascade(live, np.arange(7) == 4, np.isin(np.arange(7), [0, 2, 3, 5]))
    assert np.flatnonzero(came).tolist() == [0, 1, 2, 3, 4, 5]
    assert np.flatnonzero(direct).tolist() == [0, 2]


@pytest.mark.parametrize("clusters", [False, True])
def test_intervals_cover_the_effects_of_real_cascades(clusters):
    setting = Setting("circles", 900, 500, 0.4, accept=0.2, clusters=clusters, campaigns=300)
    rows, design = simulate(setting, worlds=3, seed=100)
    covered = coverage(rows)
    assert covered.min() > 0.9
    assert covered.mean() == pytest.approx(0.95, abs=0.015)
    total = rows.xs(("total", "influence", "people"), level=["effect", "case", "unit"])
    assert abs((total["estimate"] - total["truth"]).mean()) < abs(design["lift's bias"]) / 2


@pytest.mark.parametrize("column", ["stratum", "holdout_probability"])
def test_unequal_chances_are_allowed_for(column):
    """The keen, whose friends are keen too, were invited more often."""
    rng, keen = np.random.default_rng(0), np.arange(20_000) % 2 == 0
    chance = np.where(keen, 0.2, 0.7)
    arms = pd.DataFrame({"held_out": rng.random(len(keen)) < chance, column: chance})
    invited, audience = ~arms["held_out"].to_numpy(), np.arange(len(keen))
    rate = np.append(0.5 * keen + 0.2 * invited, 0.5 * keen + 0.1 * invited)
    came = rng.random(len(rate)) < rate
    found = effects(Assignment(arms), audience, audience + len(keen), came[:, None])
    for name, planted in {"direct": 0.2, "spillover_outside": 0.1, "total": 0.3}.items():
        estimate, low, high = np.ravel(found[name]) / invited.sum()
        assert low < planted < high
        assert estimate == pytest.approx(planted, abs=0.025)


def test_what_the_draw_cannot_tell_is_blank():
    people = np.arange(40)
    arms, came = pd.DataFrame({"held_out": people < 20}), (people % 3 == 0)[:, None]

    def blank(arms, source, target):
        found = effects(Assignment(arms), source, target, came)
        return {name for name in ("direct", "spillover", "total") if np.isnan(found[name]).any()}

    ring = people, (people + 7) % 40
    assert blank(arms, *ring) == set()
    assert blank(arms.assign(cluster=people // 2), *ring) == {"direct", "spillover"}
    assert blank(arms, people[:0], people[:0]) == {"spillover", "total"}
    assert blank(arms, *np.nonzero(people[:, None] != people)) == {"spillover", "total"}


def test_only_likely_paths_of_up_to_three_steps_are_followed():
    chain = edges((0, 1, 0.5), (1, 0, 0.5), (1, 2, 0.5), (2, 3, 0.5), (3, 4, 0.9), (1, 5, 0.001))
    assert sorted(near(1, chain).target) == [0, 1, 2, 3, 5]
    assert np.transpose(likely_paths(1, chain)).tolist() == [[0, 2], [0, 3]]
    hub = edges((0, 1, 0.5), *((1, fan, fan / 1_000) for fan in range(2, 900)), (1, 900, 1.0))
    assert len(likely_paths(1, hub)[0]) <= 2
