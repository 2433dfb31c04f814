"""How far a run can be trusted, in words that need no statistics."""

from collections.abc import Mapping, Sequence
from math import sqrt
from typing import Any, Literal, NamedTuple

from swaygraph import times
from swaygraph.runs.artifact import Run
from swaygraph.runs.gate import FEWEST_ADOPTERS, can_be_judged

RULES = {
    "friend-count": "counting friends",
    "popularity": "popularity",
    "recommender": "a recommender",
}
_STANDARD_ERRORS = 2
_CLOSE = 1.25  # a total that is off by less than this factor is near enough to plan with


class Finding(NamedTuple):
    tone: Literal["good", "mixed", "bad", "unknown"]
    answer: str
    reason: str


def verdict(run: Run, track_record: Sequence[Mapping[str, Any]]) -> list[dict[str, str]]:
    """The track record has the latest score first."""
    findings = {
        "Do the forecasts beat simple rules?": against_rules(run),
        "Do friends sway each other?": on_influence(run),
        "Did past forecasts come true?": on_past_forecasts(track_record),
    }
    return [{"question": asked, **found._asdict()} for asked, found in findings.items()]


def rival_rules(run: Run) -> dict[str, dict[str, float]]:
    """The baselines' figures, by their names in words. The model may itself be one of them."""
    return {
        RULES.get(name, name): figures
        for name, figures in run.baselines.items()
        if figures and name != run.model
    }


def against_rules(run: Run) -> Finding:
    if run.withheld:
        return Finding("unknown", "There are no forecasts", run.withheld)
    actions, rules = run.metrics.get("adopters", 0), rival_rules(run)
    if not (can_be_judged(run) and rules):
        reason = f"A fair test takes {FEWEST_ADOPTERS} recent actions, and this had {actions:,.0f}."
        return Finding("unknown", "Too little happened to tell", reason)

    auc = run.metrics["auc"]
    best = max(rules, key=lambda name: rules[name]["auc"])
    lead = auc - rules[best]["auc"]
    margin = _auc_margin(actions, auc, rules[best]["auc"])
    reason = (
        f"Tested on {actions:,.0f} actions that it had not seen, the model ranked what happened "
        f"above what did not {auc:.0%} of the time. The best simple rule, {best}, managed "
        f"{rules[best]['auc']:.0%}, and a guess gets 50%."
    )
    ratio = run.metrics.get("predicted_over_observed", 1)
    if is_off := not _agree(ratio * actions, actions):
        reason += f" It expected {ratio * actions:,.0f} actions, so its chances ran {_way(ratio)}."
    if auc - 0.5 <= _auc_margin(actions, auc):
        return Finding("bad", "No, they are no better than a guess", reason)
    if lead < -margin:
        return Finding("bad", "No, a simple rule does better", reason)
    if lead <= margin:
        beats_some = any(
            auc - rule["auc"] > _auc_margin(actions, auc, rule["auc"]) for rule in rules.values()
        )
        answer = "They beat some, and match the best" if beats_some else "It is too close to call"
        return Finding("mixed", answer, reason)
    # AUC hardly notices the top of the ranking, which is the part that gets invited.
    precision = {name: figures["average_precision"] for name, figures in rules.items()}
    if max(precision.values()) > run.metrics["average_precision"]:
        sharper = max(precision, key=precision.__getitem__)
        return Finding("mixed", "In part", f"{reason} But {sharper} had better top picks.")
    if is_off:
        return Finding("mixed", f"Yes, but the chances ran {_way(ratio)}", reason)
    return Finding("good", "Yes", reason)


def on_influence(run: Run) -> Finding:
    if run.inputs.get("ties") == 0:
        reason = "The data has no ties between people. The forecasts rest on what people did."
        return Finding("unknown", "There are no ties to look at", reason)
    if not run.verdict:
        return Finding("unknown", "It was not tested", "The next refresh will test it.")
    if run.placebo["sign_of_influence"]:
        return Finding("good", "It looks that way", run.verdict)
    return Finding("mixed", "There is no clear sign of it", run.verdict)


def on_past_forecasts(track_record: Sequence[Mapping[str, Any]]) -> Finding:
    usable = (past for past in track_record if past["forecasts"] and past["state"] != "outage")
    if not (past := next(usable, None)):
        reason = "A run is scored once the period that it forecast is over, if the log has no gap."
        return Finding("unknown", "None has been scored yet", reason)
    expected, came_true = past["expected"], past["came_true"]
    reason = (
        f"Run {past['run']} published {past['forecasts']:,} forecasts as of "
        f"{times.to_datetime(past['as_of']):%Y-%m-%d}. It expected {expected:,.0f} of them to come "
        f"true, and {came_true:,} did."
    )
    if past.get("events"):
        reason += f" Turnout fell in its 90% range at {past['turnout_coverage']:.0%} of the events."
    if past["state"] == "provisional":
        reason += " Actions that arrive late may still change this."
    if not _agree(expected, came_true):
        answer = "Fewer did than expected" if came_true < expected else "More did than expected"
        return Finding("bad" if came_true < expected else "mixed", answer, reason)
    if max(expected, came_true) < FEWEST_ADOPTERS:
        return Finding("unknown", "Too little happened to tell", reason)
    return Finding("good", "Yes, about as often as expected", reason)


def _auc_margin(actions: float, *aucs: float) -> float:
    """How far chance moves an AUC, or the gap between two, when actions are rare among pairs.

    The variance is Hanley and McNeil's. Taking two AUCs as independent errs toward a draw.
    """
    return _STANDARD_ERRORS * sqrt(sum(a * a * (1 - a) / (1 + a) for a in aucs) / actions)


def _agree(expected: float, happened: float) -> bool:
    by_chance = abs(expected - happened) <= _STANDARD_ERRORS * sqrt(expected)
    return by_chance or expected / _CLOSE <= happened <= expected * _CLOSE


def _way(ratio: float) -> str:
    return "high" if ratio > 1 else "low"
