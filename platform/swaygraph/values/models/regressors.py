"""The paper's five regressors, and their tuning by particle swarm."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from pymoo.algorithms.soo.nonconvex.pso import PSO
from pymoo.optimize import minimize
from pymoo.problems.functional import FunctionalProblem
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF
from sklearn.linear_model import BayesianRidge, ElasticNet
from sklearn.model_selection import GroupKFold
from sklearn.neural_network import MLPRegressor
from sklearn.svm import SVR

from swaygraph.utils.arrays import Floats, Ints
from swaygraph.values.options import ValuesOptions

_PHI_OWN, _PHI_SWARM = 1.5, 2.0
_INERTIA = 0.5  # the paper gives none
Parameters = dict[str, Any]


def _log(low: float, high: float, at: float) -> float:
    return float(low * (high / low) ** at)


def _one_of(choices: list[Any], at: float) -> Any:
    return choices[min(int(at * len(choices)), len(choices) - 1)]


def svr_settings(at: Floats) -> Parameters:
    """The space is conditional: the first coordinate picks a kernel, and that its own settings."""
    by_kernel = {
        "linear": {},
        "rbf": {"gamma": _log(0.01, 10, at[3])},
        "poly": {"degree": _one_of([2, 3, 4], at[4]), "coef0": float(at[5])},
    }
    kernel = _one_of(list(by_kernel), at[0])
    shared = {"kernel": kernel, "C": _log(0.01, 10, at[1]), "epsilon": _log(0.01, 1, at[2])}
    return shared | by_kernel[kernel]


# For each: the dimensions of its unit box, the settings at a point, and the regressor with those.
_SPACES: dict[str, tuple[int, Callable[[Floats], Parameters], Callable[..., Any]]] = {
    "svr": (6, svr_settings, lambda **given: SVR(max_iter=5000, **given)),
    "gaussian-process": (
        2,
        lambda at: {"length": _log(0.1, 30, at[0]), "alpha": _log(0.01, 30, at[1])},
        lambda length, alpha: GaussianProcessRegressor(
            RBF(length), alpha=alpha, optimizer=None, normalize_y=True
        ),
    ),
    "elastic-net": (
        2,
        lambda at: {"alpha": _log(1e-4, 1, at[0]), "l1_ratio": _log(0.01, 1, at[1])},
        ElasticNet,
    ),
    "bayesian-ridge": (
        4,
        lambda at: {
            name: _log(1e-7, 1, x)
            for name, x in zip(("alpha_1", "alpha_2", "lambda_1", "lambda_2"), at, strict=True)
        },
        BayesianRidge,
    ),
    "mlp": (
        2,
        lambda at: {
            "hidden_layer_sizes": round(_log(2, 32, at[0])),
            "alpha": _log(1e-3, 30, at[1]),
        },
        lambda **given: MLPRegressor(solver="lbfgs", max_iter=30, random_state=0, **given),
    ),
}
REGRESSORS = tuple(_SPACES)


def fit(name: str, settings: Parameters, features: Floats, labels: Floats) -> Any:
    # A search tries poor settings on purpose, and their error says all that there is to say.
    with warnings.catch_warnings(), config_context(skip_parameter_validation=True):
        warnings.simplefilter("ignore", ConvergenceWarning)
        return _SPACES[name][2](**settings).fit(features, labels)


def tune_regressor(
    name: str, features: Floats, labels: Floats, egos: Ints, options: ValuesOptions
) -> tuple[Parameters, float]:
    """The best settings found, and their cross-validated MSE. No ego is on both sides of a fold."""
    width, settings_at, _ = _SPACES[name]
    count = min(options.cv_folds, len(np.unique(egos)))
    folds = [
        fold
        for seed in range(options.seed, options.seed + options.cv_repeats)
        for fold in GroupKFold(count, shuffle=True, random_state=seed).split(features, groups=egos)
    ]

    def error(at: Floats) -> float:
        misses = [
            fit(name, settings_at(at), features[seen], labels[seen]).predict(features[held])
            - labels[held]
            for seen, held in folds
        ]
        return float(np.mean(np.concatenate(misses) ** 2))

    best, least = swarm(error, width, options)
    return settings_at(best), least


def swarm(
    error: Callable[[Floats], float], width: int, options: ValuesOptions
) -> tuple[Floats, float]:
    """The best point found in the unit box, and its error."""
    plain = {"adaptive": False, "pertube_best": False, "max_velocity_rate": 1.0}
    particles = PSO(options.particles, w=_INERTIA, c1=_PHI_OWN, c2=_PHI_SWARM, **plain)
    problem = FunctionalProblem(width, error, xl=0.0, xu=1.0)
    best = minimize(problem, particles, ("n_gen", options.generations), seed=options.seed)
    return best.X, float(best.F[0])
