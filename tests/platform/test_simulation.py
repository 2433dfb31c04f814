import numpy as np
import pandas as pd

from swaygraph.simulation import simulate_town


def test_the_same_seed_gives_the_same_town(town):
    again = simulate_town(users=150, actions_per_user=30, influence=1.5, seed=1)
    pd.testing.assert_frame_equal(again.actions, town.actions)


def test_nobody_signs_up_outside_an_events_dates(town):
    events = town.actions.merge(town.items.query("kind == 'event'"))
    assert len(events) > 100
    assert events["time"].between(events["opens_at"], events["starts_at"]).all()


def test_strong_ties_are_followed_about_as_often_as_the_truth_says():
    town = simulate_town(users=600, actions_per_user=30)
    tries = town.truth.query("probability > 0.15").merge(
        town.actions, left_on="source", right_on="user"
    )
    later = town.actions.rename(columns={"user": "target", "time": "then"})
    tries = tries.merge(later, how="left", on=["target", "item"]).query("not then < time")
    assert 0.85 < tries["then"].notna().mean() / tries["probability"].mean() < 1.3
    degree = town.truth["source"].value_counts()
    assert degree.max() > 5 * np.median(degree)
