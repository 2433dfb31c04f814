import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom
from statsmodels.stats.proportion import confint_proportions_2indep

from swaygraph.campaigns.arms import Campaigns, Design
from swaygraph.campaigns.clusters import clustering
from swaygraph.campaigns.exposure import Edges
from swaygraph.campaigns.lift import Arm, detectable_lift, interval
from swaygraph.errors import InputError

USERS = pd.Index([f"user-{number}" for number in range(1_000)])


def test_the_interval_is_newcombes():
    expected = confint_proportions_2indep(56, 700, 8, 80, method="newcomb")
    assert interval(Arm(56, 700), Arm(8, 80)) == pytest.approx(expected)


@pytest.mark.parametrize(("treated", "held"), [(18, 2), (45, 5), (20, 20), (900, 20), (900, 100)])
def test_exact_coverage_holds_with_rare_outcomes_and_small_arms(treated, held):
    first, second = np.arange(treated + 1), np.arange(held + 1)
    low, high = interval(Arm(first[:, None], treated), Arm(second, held))
    coverage = [
        binom.pmf(first, treated, base + lift)
        @ ((low <= lift) & (lift <= high))
        @ binom.pmf(second, held, base)
        for base in np.geomspace(0.0005, 0.2, 40)
        for lift in (-base / 2, 0, base, 0.05)
    ]
    assert min(coverage) > 0.94
    assert np.mean(coverage) > 0.95


@pytest.mark.parametrize("lift", [0, 0.05])
def test_simulated_campaigns_are_covered_at_the_stated_rate(lift):
    rng, acted = np.random.default_rng(0), []
    anyway = np.linspace(0.01, 0.5, len(USERS))  # in the order of the ids, to catch a biased draw
    for number in range(600):
        held = Design(f"c{number}", "gig", 0.2, None, 0).draw(USERS)["held_out"].to_numpy()
        came = rng.random(len(USERS)) < anyway + lift * ~held
        acted.append((came[~held].sum(), came[held].sum()))
    low, high = interval(*map(Arm, np.transpose(acted), (800, 200)))
    assert 0.93 < ((low <= lift) & (lift <= high)).mean() < 0.975


@pytest.mark.parametrize("held", [Arm(0, 100), Arm(3, 100), Arm(200, 1_000)])
def test_the_detectable_lift_shows_four_times_in_five(held):
    rng, base = np.random.default_rng(0), (held.acted + 0.5) / (held.size + 1)
    treated = Arm(rng.binomial(900, base + detectable_lift(900, held), 4_000), 900)
    low, _ = interval(treated, Arm(rng.binomial(held.size, base, 4_000), held.size))
    assert (low > 0).mean() == pytest.approx(0.8, abs=0.025)


def test_clusters_that_act_as_one_count_as_one():
    acted, equal = np.arange(200) < 40, np.ones(200)
    assert Arm.effective(acted, np.arange(200), 9 * equal) == (40, 200)
    assert Arm.effective(acted, np.arange(200) // 4, equal) == (10, 50)


def test_tiny_arms_can_detect_nothing():
    assert np.isnan(detectable_lift(2, Arm(0, 1)))


def test_the_draw_depends_on_the_name_and_the_seed_alone():
    def held(name="a", seed=0, users=USERS):
        return set(Design(name, "gig", 0.1, None, seed).draw(users).query("held_out")["user"])

    assert held() == held(users=USERS[::-1])
    assert len(held()) == 100
    assert len(held() & held(name="b")) < 25 > len(held() & held(seed=1))
    with pytest.raises(InputError, match="leaves an arm empty"):
        held(users=USERS[:4])


def households(probability, users=1_000):
    """Of four each, in a ring, whose members are not numbered together."""
    return Edges(
        np.arange(users), (np.arange(users) + users // 4) % users, np.full(users, probability)
    )


def test_clusters_follow_the_influence_and_half_of_them_are_drawn_whole():
    cluster, reason = clustering(1_000, 200, households(0.3), None)
    assert "by clusters of 4" in reason
    assert (pd.Series(cluster).groupby(np.arange(1_000) % 250).nunique() == 1).mean() > 0.98
    arms = Design("a", "gig", 0.2, None, 0).draw(USERS, cluster)
    units = arms.groupby("cluster")["held_out"].agg(["size", "mean"])
    assert units.value_counts().to_dict() == {(1, 0): 400, (1, 1): 100, (4, 0): 100, (4, 1): 25}


@pytest.mark.parametrize("users", [803, 806, 1_001])
def test_clusters_leave_the_held_out_share_exact(users):
    cluster, _ = clustering(users, round(0.21 * users), households(0.01, users), True)
    arms = Design("a", "gig", 0.21, None, 0).draw(pd.Index(np.arange(users).astype(str)), cluster)
    assert arms["held_out"].sum() == round(0.21 * users)
    assert np.bincount(cluster).tolist() == [4] * (users // 4) + [users % 4]


def test_people_are_drawn_alone_where_clusters_would_not_help():
    for asked, why in (
        ((1_000, 200, households(0.05), None), "brings 0.050 others"),
        ((1_000, 200, households(0.3), False), "turned off"),
        ((1_000, 50, households(0.3), None), "need 80 people in each arm"),
        ((250, 100, households(0.3), None), "no influence among the audience"),
    ):
        cluster, reason = clustering(*asked)
        assert cluster is None
        assert why in reason
    with pytest.raises(InputError, match="cannot be drawn by clusters"):
        clustering(1_000, 50, households(0.3), True)


def test_a_campaign_of_format_1_opens_whole(tmp_path):
    folder = tmp_path / "campaigns/0123456789abcdef"
    folder.mkdir(parents=True)
    design = {"name": "May", "item": "gig", "holdout": 0.25, "top": None, "seed": 0}
    manifest = {"format": 1, "design": design, "run": 1, "as_of": 2, "drawn_at": 3}
    (folder / "campaign.json").write_text(json.dumps(manifest))
    arms = pd.DataFrame({"user": USERS[:12].sort_values()})
    arms["held_out"] = arms["user"].isin(["user-1", "user-10", "user-2"])
    arms.to_parquet(folder / "arms.parquet", index=False)

    found = Campaigns(tmp_path).find("May")
    assert found == (Design(**design), 1, 2, 3, folder, False)
    assert found.arms().equals(arms)
    assert found.design.draw(USERS[:12]).equals(arms)
    assert found.influences().empty


def test_names_are_never_paths_and_manifests_name_nobody(tmp_path):
    saved, names = Campaigns(tmp_path / "graph"), ["../../up", "/root", "May", "may", "é" * 400]
    for order, name in enumerate(names):
        design = Design(name, "gig", 0.1, None, 0)
        saved.save(design, design.draw(USERS), run=1, as_of=0, drawn_at=order)
    assert [campaign.design.name for campaign in saved.all()] == names
    assert {path.parents[1] for path in tmp_path.rglob("*.*")} == {tmp_path / "graph/campaigns"}
    assert not any("user-" in path.read_text() for path in tmp_path.rglob("*.json"))

    manifest = saved.find("may").folder / "campaign.json"
    manifest.write_text(manifest.read_text().replace('"format": 2', '"format": 3'))
    with pytest.raises(InputError, match="Upgrade"):
        saved.find("may")
