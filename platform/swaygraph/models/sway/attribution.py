"""Sharing out each past action between the user's own habits and the friends who came before."""

from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from swaygraph.models.sway import delays
from swaygraph.models.sway.background import Background, Mix, Parts
from swaygraph.models.sway.neighborhoods import Neighborhoods
from swaygraph.models.sway.tie_counts import tie_counts_of
from swaygraph.models.sway.tie_posterior import FIRST_VARIANCES, TieMoments, TiePosterior
from swaygraph.models.sway.tie_prior import TieGraph, TiePrior
from swaygraph.models.torch_utils import seeded
from swaygraph.utils.arrays import Floats, batches
from swaygraph.utils.progress import track

_ROUNDS, _SWEEPS = 6, 5
_WEAKEST_LEVEL = -12


@dataclass
class Hyperparameters:
    """What holds for the whole population, and so carries over to other snapshots."""

    network: TiePrior
    level: float = -4.5  # the typical log strength
    variances: Floats = field(default_factory=FIRST_VARIANCES.copy)
    delay: Floats = field(default_factory=delays.FIRST_GUESS.copy)
    mix: Mix = field(default_factory=Mix)


class TieEstimates(NamedTuple):
    """What remains of an attribution, per tie. `delay` is the typical one, in days."""

    neighborhoods: Neighborhoods
    hyperparameters: Hyperparameters
    moments: TieMoments
    surroundings: Floats
    delay: Floats

    def edges(self) -> pd.DataFrame:
        return self.moments.probabilities().assign(delay=self.delay)


class Attribution:
    """Expectation-maximisation. `own` is the chance that each action was its user's own idea."""

    def __init__(self, neighborhoods: Neighborhoods, hyperparameters: Hyperparameters) -> None:
        self.neighborhoods = neighborhoods
        self.history = neighborhoods.history
        self.hyperparameters = hyperparameters
        self._tie_counts = tie_counts_of(self.history)
        self._caused: Floats = np.zeros(len(self._tie_counts.tie))
        self.own = np.ones(len(self.history.actions.user))
        self.own[self._tie_counts.action] = 0.6
        self.graph = TieGraph(neighborhoods, self.own)
        self._guess = hyperparameters.network.guess(self.graph)
        self.posterior = TiePosterior(
            self.history, self._tie_counts, self._prior, hyperparameters.variances
        )

    @classmethod
    def under(cls, hyperparameters: Hyperparameters, neighborhoods: Neighborhoods) -> TieEstimates:
        """Weigh a history's evidence, with the hyperparameters as they are."""
        found, background = cls(neighborhoods, hyperparameters), Background(neighborhoods)
        for _ in range(3):
            own_rate = background.parts(found.own).rate(hyperparameters.mix)
            for _ in range(3):
                found._sweep(own_rate)
        return found.estimates()

    @classmethod
    def learned(cls, neighborhoods: Neighborhoods, seed: int) -> Self:
        """Find the hyperparameters as well."""
        with seeded(seed):
            found, background = (
                cls(neighborhoods, Hyperparameters(TiePrior())),
                Background(neighborhoods),
            )
        if not found._tie_counts.tries.any():
            return found
        for done in track(range(_ROUNDS), "weighing ties"):
            parts = background.parts(found.own)
            for _ in range(_SWEEPS):
                found._sweep(parts.rate(found.hyperparameters.mix))
                found._refit_hyperparameters(parts)
            del parts  # before the next are made
            if done < _ROUNDS - 2:  # the level needs the last rounds to settle
                found._refit_network(seed + done)
        return found

    @property
    def social_share(self) -> float:
        """The share of first actions that are put down to a friend."""
        return float(self._caused.sum() / max(len(self.own), 1))

    def estimates(self) -> TieEstimates:
        ties, caused = len(self._guess), self._caused
        log_days = np.log(np.maximum(self._tie_counts.days, delays.MIDDLES[0]))
        # As if each tie had also brought on three actions with the population's delay.
        total = np.bincount(self._tie_counts.tie, caused * log_days, ties)
        total = total + 3 * self.hyperparameters.delay @ np.log(delays.MIDDLES)
        delay = np.exp(total / (np.bincount(self._tie_counts.tie, caused, ties) + 3))
        surroundings = self.graph.ties.numpy()
        return TieEstimates(
            self.neighborhoods, self.hyperparameters, self.posterior.moments, surroundings, delay
        )

    @property
    def _prior(self) -> Floats:
        return self.hyperparameters.level + self._guess

    def _sweep(self, own_rate: Floats) -> None:
        tie_counts, hyperparameters = self._tie_counts, self.hyperparameters
        density = (hyperparameters.delay / delays.WIDTHS)[tie_counts.bin]
        pull = self.posterior.moments.strength[tie_counts.tie] * density
        social = np.bincount(tie_counts.action, pull, len(own_rate))
        rest = own_rate[tie_counts.action] + np.maximum(social[tie_counts.action] - pull, 0)
        tries = tie_counts.tries @ hyperparameters.delay.astype(np.float32)
        self._caused = self.posterior.update(
            self._prior, hyperparameters.variances, tries, density / rest
        )
        self.own = np.maximum(1.0 - np.bincount(tie_counts.action, self._caused, len(own_rate)), 0)

    def _refit_hyperparameters(self, parts: Parts) -> None:
        tie_counts, hyperparameters, posterior = (
            self._tie_counts,
            self.hyperparameters,
            self.posterior,
        )
        hyperparameters.mix = parts.refit(parts.refit(hyperparameters.mix, self.own), self.own)
        hyperparameters.variances = posterior.refit(hyperparameters.variances)

        strength = posterior.moments.strength.astype(np.float32)
        blocks = batches(len(strength), 50_000)  # a longer sum would lose digits
        expected = sum((strength[ties] @ tie_counts.tries[ties]).astype(float) for ties in blocks)
        found = np.bincount(tie_counts.bin, self._caused, delays.BINS)
        shares = (found + 5 * delays.FIRST_GUESS) / (expected + 5)
        hyperparameters.delay = shares / shares.sum()
        # Half a Newton step: sway and susceptibility move to meet the same evidence.
        step = posterior.slope.sum() / (max(posterior.curvature.sum(), 0) + 1) / 2
        hyperparameters.level = max(
            hyperparameters.level + float(np.clip(step, -0.4, 0.4)), _WEAKEST_LEVEL
        )

    def _refit_network(self, seed: int) -> None:
        posterior = self.posterior
        weight = np.maximum(posterior.curvature, 0) + 0.1 * np.abs(posterior.slope) + 1e-9
        self.hyperparameters.network.fit(
            self.graph, self._guess + posterior.slope / weight, weight, seed
        )
        self._guess = self.hyperparameters.network.guess(self.graph)
