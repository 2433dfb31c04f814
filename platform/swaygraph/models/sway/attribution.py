"""Sharing out each past action between the user's own habits and the friends who came before."""

from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from swaygraph.models.sway import delays
from swaygraph.models.sway.background import Background, Mix, Parts
from swaygraph.models.sway.neighborhoods import Circles
from swaygraph.models.sway.tie_counts import gather_evidence
from swaygraph.models.sway.tie_posterior import FIRST_VARIANCES, Moments, Strengths
from swaygraph.models.sway.tie_prior import TieGraph, TiePrior
from swaygraph.models.torch_utils import seeded
from swaygraph.utils.arrays import Floats, batches
from swaygraph.utils.progress import track

_ROUNDS, _SWEEPS = 6, 5
_WEAKEST_LEVEL = -12


@dataclass
class Laws:
    """What holds for the whole population, and so carries over to other snapshots."""

    network: TiePrior
    level: float = -4.5  # the typical log strength
    variances: Floats = field(default_factory=FIRST_VARIANCES.copy)
    delay: Floats = field(default_factory=delays.FIRST_GUESS.copy)
    mix: Mix = field(default_factory=Mix)


class Findings(NamedTuple):
    """What remains of an attribution, per tie. `delay` is the typical one, in days."""

    circles: Circles
    laws: Laws
    moments: Moments
    surroundings: Floats
    delay: Floats

    def edges(self) -> pd.DataFrame:
        return self.moments.probabilities().assign(delay=self.delay)


class Attribution:
    """Expectation-maximisation. `own` is the chance that each action was its user's own idea."""

    def __init__(self, circles: Circles, laws: Laws) -> None:
        self.circles = circles
        self.history = circles.history
        self.laws = laws
        self._evidence = gather_evidence(self.history)
        self._caused: Floats = np.zeros(len(self._evidence.tie))
        self.own = np.ones(len(self.history.actions.user))
        self.own[self._evidence.action] = 0.6
        self.graph = TieGraph(circles, self.own)
        self._guess = laws.network.guess(self.graph)
        self.strengths = Strengths(self.history, self._evidence, self._prior, laws.variances)

    @classmethod
    def under(cls, laws: Laws, circles: Circles) -> Findings:
        """Weigh a history's evidence, with the laws as they are."""
        found, background = cls(circles, laws), Background(circles)
        for _ in range(3):
            own_rate = background.parts(found.own).rate(laws.mix)
            for _ in range(3):
                found._sweep(own_rate)
        return found.findings()

    @classmethod
    def learned(cls, circles: Circles, seed: int) -> Self:
        """Find the laws as well."""
        with seeded(seed):
            found, background = cls(circles, Laws(TiePrior())), Background(circles)
        if not found._evidence.tries.any():
            return found
        for done in track(range(_ROUNDS), "weighing ties"):
            parts = background.parts(found.own)
            for _ in range(_SWEEPS):
                found._sweep(parts.rate(found.laws.mix))
                found._refit_laws(parts)
            del parts  # before the next are made
            if done < _ROUNDS - 2:  # the level needs the last rounds to settle
                found._refit_network(seed + done)
        return found

    @property
    def social_share(self) -> float:
        """The share of first actions that are put down to a friend."""
        return float(self._caused.sum() / max(len(self.own), 1))

    def findings(self) -> Findings:
        ties, caused = len(self._guess), self._caused
        log_days = np.log(np.maximum(self._evidence.days, delays.MIDDLES[0]))
        # As if each tie had also brought on three actions with the population's delay.
        total = np.bincount(self._evidence.tie, caused * log_days, ties)
        total = total + 3 * self.laws.delay @ np.log(delays.MIDDLES)
        delay = np.exp(total / (np.bincount(self._evidence.tie, caused, ties) + 3))
        surroundings = self.graph.ties.numpy()
        return Findings(self.circles, self.laws, self.strengths.moments, surroundings, delay)

    @property
    def _prior(self) -> Floats:
        return self.laws.level + self._guess

    def _sweep(self, own_rate: Floats) -> None:
        evidence, laws = self._evidence, self.laws
        density = (laws.delay / delays.WIDTHS)[evidence.bin]
        pull = self.strengths.moments.strength[evidence.tie] * density
        social = np.bincount(evidence.action, pull, len(own_rate))
        rest = own_rate[evidence.action] + np.maximum(social[evidence.action] - pull, 0)
        tries = evidence.tries @ laws.delay.astype(np.float32)
        self._caused = self.strengths.update(self._prior, laws.variances, tries, density / rest)
        self.own = np.maximum(1.0 - np.bincount(evidence.action, self._caused, len(own_rate)), 0)

    def _refit_laws(self, parts: Parts) -> None:
        evidence, laws, strengths = self._evidence, self.laws, self.strengths
        laws.mix = parts.refit(parts.refit(laws.mix, self.own), self.own)
        laws.variances = strengths.refit(laws.variances)

        strength = strengths.moments.strength.astype(np.float32)
        blocks = batches(len(strength), 50_000)  # a longer sum would lose digits
        expected = sum((strength[ties] @ evidence.tries[ties]).astype(float) for ties in blocks)
        found = np.bincount(evidence.bin, self._caused, delays.BINS)
        shares = (found + 5 * delays.FIRST_GUESS) / (expected + 5)
        laws.delay = shares / shares.sum()
        # Half a Newton step: sway and heed move to meet the same evidence.
        step = strengths.slope.sum() / (max(strengths.curvature.sum(), 0) + 1) / 2
        laws.level = max(laws.level + float(np.clip(step, -0.4, 0.4)), _WEAKEST_LEVEL)

    def _refit_network(self, seed: int) -> None:
        strengths = self.strengths
        weight = np.maximum(strengths.curvature, 0) + 0.1 * np.abs(strengths.slope) + 1e-9
        self.laws.network.fit(self.graph, self._guess + strengths.slope / weight, weight, seed)
        self._guess = self.laws.network.guess(self.graph)
