"""Sharing out each past action between the friends who came before and every other cause."""

from typing import TYPE_CHECKING, Literal, NamedTuple, Self

import numpy as np
import pandas as pd

from swaygraph.models.credit import Credit, dated_shares
from swaygraph.models.sway.confounders.background import Background, Parts, Rates
from swaygraph.models.sway.confounders.direction import is_one_way
from swaygraph.models.sway.confounders.pairs import Affinity, Friendships, Meetings, Together
from swaygraph.models.sway.hyperparameters import Hyperparameters
from swaygraph.models.sway.neighborhoods import Neighborhoods
from swaygraph.models.sway.shared_items import SharedItems, shared_items
from swaygraph.models.sway.sparse import entries_at
from swaygraph.models.sway.tie_counts import expected_follows, tie_counts_of
from swaygraph.models.sway.tie_posterior import TieMoments, TiePosterior
from swaygraph.times import ALWAYS, DAY
from swaygraph.utils.arrays import Floats, Ints, batches
from swaygraph.utils.progress import track

if TYPE_CHECKING:  # the placebo of every refresh does without the network, and so without torch
    from swaygraph.models.sway.tie_prior import TiePrior

FastFollows = Literal["auto", "together", "one-way"]

_ROUNDS, _SWEEPS = 6, 5
_WEAKEST_LEVEL = -12
# The other causes are never known exactly. So at a delay where influence explains little of what
# follows a friend, it must beat them by a margin; and where it explains plenty, it pays nothing.
_MARGIN, _PLENTY = 0.2, 0.3
# Where items soon close, few exposures last through the long delays, and a few stray actions there
# would stand for a great many. So each delay counts as seen by at least this share of exposures.
_SEEN = 0.5
_EVIDENCE = 0.5  # actions put down to a tie


class Follows(NamedTuple):
    """A row per exposure that an action soon followed, with the `chance` that it brought it on."""

    tie: Ints
    action: Ints
    chance: Floats


class TieEstimates(NamedTuple):
    """What remains of an attribution. Per tie, `caused` counts the actions put down to it, and
    `delay` is their typical one in days. `joined` is each action's chance of going together."""

    neighborhoods: Neighborhoods
    hyperparameters: Hyperparameters
    shared: SharedItems
    moments: TieMoments
    caused: Floats
    delay: Floats
    together: Floats
    affinity: Floats
    follows: Follows
    joined: Floats

    def edges(self) -> pd.DataFrame:
        edges = self.moments.probabilities(evident=self.caused >= _EVIDENCE)
        return edges.assign(delay=self.delay, together=self.together)

    def credit(self) -> Credit:
        history, (tie, action, chance) = self.neighborhoods.history, self.follows
        item = history.actions.item
        leader = entries_at(history.action_start, item, history.ties.source[tie], item[action])
        expected = expected_follows(history, self.hyperparameters.delays, self.moments.strength)
        expected *= chance.sum() / max(expected.sum(), 1e-300)
        probability = self.edges()["probability"].to_numpy()
        return Credit(history, leader, action, chance, expected, self.joined, probability)


class Attribution:
    """Expectation-maximisation. `own` is the chance that each action was its user's own idea."""

    def __init__(
        self,
        neighborhoods: Neighborhoods,
        hyperparameters: Hyperparameters,
        network: "TiePrior | None",
        shared: SharedItems,
    ) -> None:
        history = neighborhoods.history
        self.neighborhoods, self.hyperparameters = neighborhoods, hyperparameters
        self._shared = shared
        self._tie_counts = tie_counts_of(history, hyperparameters.delays)
        self._caused: Floats = np.zeros(len(self._tie_counts.tie))
        self.own = np.ones(len(history.actions.user))
        self.own[self._tie_counts.action] = 0.6
        self._guess: Floats = np.zeros(len(history.live))
        if network is not None:
            self._graph = network.inputs(neighborhoods, self.own)
            self._guess = network.guess(self._graph)
        self.posterior = TiePosterior(
            history, self._tie_counts, self._prior, hyperparameters.variances
        )

        in_common, _, neighbors = (neighborhoods.surroundings > 0).T
        kind = (1 + in_common + 2 * neighbors) * (history.ties.since == ALWAYS)
        pairs = Friendships(history, shared)
        self._affinity = Affinity(history, shared, hyperparameters.affinity)
        self._together = Together(pairs, hyperparameters.together_gaps, hyperparameters.together)
        self._meetings = Meetings(pairs, hyperparameters.meeting_gaps, kind)

    @classmethod
    def under(
        cls, hyperparameters: Hyperparameters, network: "TiePrior", neighborhoods: Neighborhoods
    ) -> TieEstimates:
        """Weigh a history's evidence, with the hyperparameters and the network as they are."""
        found = cls(neighborhoods, hyperparameters, network, shared_items(neighborhoods.history))
        background = Background(neighborhoods)
        for _ in range(3):
            rates = found._parts(background).rates(hyperparameters.mix)
            for _ in range(3):
                found._sweep(rates)
        return found.estimates()

    @classmethod
    def learned(
        cls,
        neighborhoods: Neighborhoods,
        network: "TiePrior | None" = None,
        seed: int = 0,
        fast_follows: FastFollows = "auto",
    ) -> Self:
        """Find the hyperparameters as well, and train the network if there is one."""
        history = neighborhoods.history
        shared, one_way = shared_items(history), fast_follows == "one-way"
        if fast_follows == "auto":
            one_way = is_one_way(history, shared)
        hyperparameters = Hyperparameters.first_guess(history.resolution / DAY, one_way)
        found = cls(neighborhoods, hyperparameters, network, shared)
        if not found._tie_counts.tries.any():
            hyperparameters.level = _WEAKEST_LEVEL
            return cls(neighborhoods, hyperparameters, network, shared)
        background = Background(neighborhoods)
        for done in track(range(_ROUNDS), "weighing ties"):
            parts = found._parts(background)
            for _ in range(_SWEEPS):
                found._refit_hyperparameters(parts, found._sweep(parts.rates(hyperparameters.mix)))
            del parts  # before the next are made
            if network is not None and done < _ROUNDS - 2:  # the level needs the last to settle
                found._refit_network(network, seed + done)
        return found

    def shares(self) -> tuple[float, float]:
        return dated_shares(self.neighborhoods.history, self._caused, self._together.credit)

    def estimates(self) -> TieEstimates:
        tie, ties, delays = self._tie_counts.tie, len(self._guess), self.hyperparameters.delays
        caused = np.bincount(tie, self._caused, ties).astype(float)
        log_days = np.log(np.maximum(self._tie_counts.days, delays.middles[0]))
        # As if each tie had also brought on three actions with the population's delay.
        total = np.bincount(tie, self._caused * log_days, ties)
        delay = np.exp((total + 3 * delays.shares @ np.log(delays.middles)) / (caused + 3))
        return TieEstimates(
            self.neighborhoods,
            self.hyperparameters,
            self._shared,
            self.posterior.moments,
            caused,
            delay,
            self._together.chances(),
            self._affinity.posterior.mean,
            Follows(tie, self._tie_counts.action, self._caused),
            self._together.by_action(),
        )

    @property
    def _prior(self) -> Floats:
        return self.hyperparameters.level + self._guess

    def _parts(self, background: Background) -> Parts:
        self._affinity.weigh(self.own)
        return background.parts(self.own)

    def _sweep(self, rates: Rates) -> Rates:
        """Share out every action again. Returns how much of each goes to the background's rates."""
        counts, hyper = self._tie_counts, self.hyperparameters
        affinity = self._affinity.rates(rates.affinity)
        alone = rates.habit + rates.bursts + affinity
        other = alone + self._together.rates(hyper.together_gaps)
        other += self._meetings.rates(hyper.meeting, hyper.meeting_gaps)

        density = hyper.delays.densities[counts.bin]
        pull = self.posterior.moments.strength[counts.tie] * density
        rest = np.maximum(np.bincount(counts.action, pull)[counts.action] - pull, 0)
        rest = rest + (1 + hyper.margins)[counts.bin] * other[counts.action]
        tries = counts.tries @ hyper.delays.shares.astype(np.float32)
        self._caused = self.posterior.update(self._prior, hyper.variances, tries, density / rest)

        total = other / np.maximum(1 - np.bincount(counts.action, self._caused, len(other)), 1e-6)
        self.own = alone / total
        self._affinity.update(hyper.affinity, total)
        self._together.update(hyper.together, total)
        self._meetings.update(total)
        return Rates(rates.habit / total, rates.bursts / total, affinity / total)

    def _refit_hyperparameters(self, parts: Parts, credit: Rates) -> None:
        counts, hyper, posterior = (self._tie_counts, self.hyperparameters, self.posterior)
        hyper.mix = parts.refitted(parts.refitted(hyper.mix, credit), credit)
        hyper.affinity = self._affinity.posterior.refitted(hyper.affinity)
        hyper.together = self._together.posterior.refitted(hyper.together)
        hyper.together_gaps = self._together.refitted(hyper.together_gaps)
        hyper.meeting, hyper.meeting_gaps = self._meetings.refitted(
            hyper.meeting, hyper.meeting_gaps
        )
        hyper.meeting[0] = 0
        hyper.variances = posterior.refit(hyper.variances)

        strength = posterior.moments.strength.astype(np.float32)
        blocks = batches(len(strength), 50_000)  # a longer sum would lose digits
        expected = sum((strength[ties] @ counts.tries[ties]).astype(float) for ties in blocks)
        found, followed = (
            np.bincount(counts.bin, weight, len(hyper.margins)) for weight in (self._caused, None)
        )
        hyper.delays = hyper.delays.refitted(
            found, np.maximum(expected, _SEEN * np.max(expected)) + 5
        )
        hyper.margins = _MARGIN * np.maximum(1 - found / (_PLENTY * followed + 1), 0)
        # Half a Newton step: each person's own terms move to meet the same evidence.
        step = posterior.slope.sum() / (max(posterior.curvature.sum(), 0) + 1) / 2
        hyper.level = max(hyper.level + float(np.clip(step, -0.4, 0.4)), _WEAKEST_LEVEL)

    def _refit_network(self, network: "TiePrior", seed: int) -> None:
        posterior = self.posterior
        weight = np.maximum(posterior.curvature, 0) + 0.1 * np.abs(posterior.slope) + 1e-9
        network.fit(self._graph, self._guess + posterior.slope / weight, weight, seed)
        self._guess = network.guess(self._graph)
