from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from swaygraph.errors import InputError
from swaygraph.utils.arrays import take
from swaygraph.values import panel as panels
from swaygraph.values.evaluation import backtest, compare_errors
from swaygraph.values.forecast import MODELS, next_period
from swaygraph.values.models import regressors
from swaygraph.values.models.confidence import THRESHOLDS, contact_pulls, pulls
from swaygraph.values.models.paper import best_thresholds
from swaygraph.values.options import DEFAULT_MODEL as OURS
from swaygraph.values.options import ValuesOptions
from swaygraph.values.simulation import simulate_egos

QUICK = ValuesOptions(particles=3, generations=2, cv_folds=2, sample=100)


def errors(panel):
    return compare_errors(backtest(panel, [OURS], 1, QUICK)[0])


@pytest.fixture(scope="module")
def egos():
    return simulate_egos(400, 6, seed=3)


@given(
    arrays(float, (3, 4), elements=st.floats(-7, 7) | st.just(np.nan)), st.sampled_from([0, 0.5, 1])
)
def test_pulls_follow_the_definition(gaps, crowding):
    found = pulls(gaps, crowding)
    for row, at in np.ndindex(found.shape):
        within = [gap for gap in gaps[row] if abs(gap) < THRESHOLDS[at]]
        expected = np.mean(within) * len(within) ** crowding if within else 0
        assert found[row, at] == pytest.approx(expected, abs=1e-9)
    chances = np.random.default_rng(0).dirichlet(np.ones(len(THRESHOLDS)), len(gaps))
    each = contact_pulls(gaps, chances, crowding)
    assert each.sum(axis=1) == pytest.approx((chances * found).sum(axis=1), abs=1e-9)
    assert (each * np.nan_to_num(gaps) >= 0).all()


def test_thresholds_and_mu_are_recovered(egos):
    made = next_period(egos.panel(), OURS, QUICK)
    found = made.table().groupby("user")["threshold"].mean()
    assert found.corr(egos.thresholds) > 0.95
    assert (found - egos.thresholds).abs().mean() < 0.03
    assert made.figures["mu"] == pytest.approx(0.4, abs=0.03)
    summed = made.pulls.groupby("user").sum().reindex(made.pull.index, fill_value=0)
    pd.testing.assert_frame_equal(summed, made.pull)


def test_the_papers_labels_are_the_true_thresholds(egos):
    panel = egos.panel()
    steps = panel.steps(np.arange(400))
    labels = best_thresholds(take(steps, steps.period < 5), 0.4) * panel.scale.mean()
    assert pd.Series(labels, panel.users).corr(egos.thresholds) > 0.9


@pytest.mark.parametrize("in_turn", [False, True])
def test_the_gain_is_large_and_vanishes_with_shuffled_contacts(in_turn):
    egos = simulate_egos(400, 6, in_turn=in_turn, seed=4)
    true, shuffled = errors(egos.panel()), errors(egos.shuffled().panel())
    assert true.at[OURS, "mse"] < 0.5 * true["mse"][["no-change", "shrinkage"]].min()
    assert true.at[OURS, "vs_shrinkage_low"] < true.at[OURS, "vs_shrinkage_high"] < 0
    assert shuffled.at[OURS, "mse"] == pytest.approx(shuffled.at["shrinkage", "mse"], rel=0.08)


def test_noise_alone_names_no_friend():
    made = next_period(simulate_egos(400, 6, noise=0.1, mu=0).panel(), OURS, QUICK)
    assert made.pulls.empty
    assert made.threshold.isna().all()


def test_no_model_sees_the_period_it_predicts():
    panel = simulate_egos(80, 4).panel()
    last = panel.period == 3
    scores = panel.scores.assign(new=np.where(last, 1.0, np.nan))
    scores[last] = 50 * np.random.default_rng(0).random(scores[last].shape)
    contacts = panel.contacts.assign(friend=lambda c: c["friend"].mask(c["period"] == 3, "u0"))
    changed = replace(panel, scores=scores, contacts=contacts)
    (before, figures), (after, again) = (backtest(p, MODELS, 1, QUICK) for p in (panel, changed))
    assert (before.pop("actual") != after.pop("actual")).all()
    assert before.columns.tolist() == list(MODELS)
    pd.testing.assert_frame_equal(before, after)
    pd.testing.assert_frame_equal(figures, again)
    assert figures.loc[list(regressors.REGRESSORS), "sigma_test_mse"].gt(0).all()


def test_a_dimensions_unit_does_not_matter(egos):
    panel = egos.panel()
    other = replace(panel, scores=panel.scores.assign(hedonism=lambda s: 7 - 1000 * s["hedonism"]))
    expected, found = (next_period(p, OURS, QUICK).values for p in (panel, other))
    pd.testing.assert_frame_equal(found.assign(hedonism=(7 - found["hedonism"]) / 1000), expected)


def test_blocks_change_nothing(egos, monkeypatch):
    expected = next_period(egos.panel(), OURS, QUICK).table()
    monkeypatch.setattr(panels, "cut", lambda costs, _, cut=panels.cut: cut(costs, 700))
    monkeypatch.setattr(panels.Panel, "sample", lambda self, _: self.steps(np.arange(400)))
    pd.testing.assert_frame_equal(next_period(egos.panel(), OURS, QUICK).table(), expected)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("users", [2, 7, 60])
def test_ragged_bounded_and_constant_scores(users):
    panel = simulate_egos(users, 4).panel()
    scores = (panel.scores > 0.5).astype(float).assign(constant=0.1)
    scores = scores.mask(np.random.default_rng(1).random(scores.shape) < 0.3).dropna(how="all")
    ragged = replace(panel, scores=scores)
    for given_panel in (ragged, replace(ragged, contacts=panel.contacts[:0])):
        made = next_period(given_panel, OURS, QUICK)
        pd.testing.assert_frame_equal(made.values.isna(), scores.xs(3, level="period").isna())
        assert made.values["constant"].dropna().tolist() == pytest.approx(
            made.latest["constant"].dropna().tolist()
        )
        assert users < 60 or made.table()["forecast"].between(0, 1).all()


def test_too_little_data_is_explained(caplog):
    panel = simulate_egos(6, 3).panel()
    assert backtest(panel, ["svr"], 5, QUICK)[1].index.tolist() == ["no-change", "shrinkage"]
    assert "Leaving out svr" in caplog.text
    with pytest.raises(InputError, match="three periods"):
        backtest(panel.before(2), [OURS], 1, QUICK)
    with pytest.raises(InputError, match="two periods running"):
        next_period(panel.before(1), OURS, QUICK)


def test_the_swarm_has_the_papers_size_and_finds_a_minimum():
    tried = []

    def bowl(at):
        tried.append(at)
        return float(((at - 0.3) ** 2).sum())

    best, least = regressors.swarm(bowl, 2, ValuesOptions())
    assert len(tried) == 10 * 15
    assert best == pytest.approx([0.3, 0.3], abs=0.02)
    assert least == bowl(best)


@pytest.mark.parametrize(
    ("labels", "kernels"), [(lambda x: np.sin(3 * x), {"rbf"}), (np.square, {"rbf", "poly"})]
)
def test_tuning_picks_a_kernel_that_fits_with_its_own_settings(labels, kernels):
    x = np.random.default_rng(0).uniform(-2, 2, 60)
    options = ValuesOptions(cv_folds=3, generations=6)
    settings, error = regressors.tune_regressor(
        "svr", x[:, None], labels(x), np.arange(60), options
    )
    assert settings["kernel"] in kernels
    assert error < 0.05 * labels(x).var()
    own = {"rbf": {"gamma"}, "poly": {"degree", "coef0"}}[settings["kernel"]]
    assert settings.keys() == {"kernel", "C", "epsilon"} | own
