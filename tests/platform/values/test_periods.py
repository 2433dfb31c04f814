import numpy as np
import pytest

from swaygraph.errors import InputError
from swaygraph.times import DAY, NEVER, format_time, parse_time
from swaygraph.values.periods import for_posts, for_scores


def days(moments):
    return [format_time(moment)[:10] for moment in moments]


def survey(*dates, spread=0, users=100):
    late = np.random.default_rng(0).integers(spread * DAY + 1, size=users)
    times = np.concatenate([parse_time(date) + late - late.min() for date in dates])
    return np.tile(np.arange(users), len(dates)), times


@pytest.mark.parametrize(
    ("dates", "spread"),
    [
        (("1995-02-01", "1996-02-01", "1997-01-01"), 0),
        (("2020-06-20", "2021-06-20", "2022-06-20"), 20),
        (("2020-01-01", "2020-02-01", "2020-03-01", "2020-09-01"), 0),
        (("2020-01-06", "2020-01-13", "2020-01-20"), 1),
    ],
)
def test_each_wave_is_a_period_with_the_interactions_that_led_up_to_it(dates, spread):
    users, times = survey(*dates, spread=spread)
    periods = for_scores(users, times, "auto", NEVER)
    assert days(periods.starts[:-1]) == list(dates)
    assert periods.number(times).tolist() == np.repeat(range(len(dates)), 100).tolist()
    assert periods.number(times[:100].max() + np.array([-900 * DAY, DAY])).tolist() == [0, 1]


def test_a_late_answer_makes_no_wave():
    users, times = survey("2020-03-01", "2021-03-01")
    times[-1] += 40 * DAY
    assert for_scores(users, times, "auto", NEVER).count == 2


def test_half_yearly_waves_and_steady_scores_go_by_half_years():
    halves = ["2020-01-01", "2020-07-01", "2021-01-01"]
    users, times = survey("2020-03-01", "2020-09-01")
    assert days(for_scores(users, times, "auto", times.max() + 1).bounds) == halves
    users, times = survey("2020-01-01", spread=360, users=2000)
    for stamps in (times, times // DAY * DAY):
        assert days(for_scores(users, stamps, "auto", NEVER).bounds) == halves


def test_a_period_under_way_is_left_out():
    times = np.array([parse_time("2020-02-10"), parse_time("2020-07-02")])
    assert days(for_posts(times, "auto", times[1] + DAY).starts) == ["2020-01-01", "2020-07-01"]
    assert for_posts(times, "3m", NEVER).count == 3
    assert set(np.diff(for_posts(times, "2w", NEVER).bounds)) == {14 * DAY}
    with pytest.raises(InputError, match="wrong date"):
        for_posts(np.append(times, 0), "1d", NEVER)
