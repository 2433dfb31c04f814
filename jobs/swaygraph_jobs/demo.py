"""The whole job, on a small simulated town."""

from pathlib import Path

import pandas as pd

from swaygraph.errors import InputError
from swaygraph.server.private import make_home
from swaygraph.simulation import simulate_town
from swaygraph.utils.progress import log
from swaygraph.values.simulation import simulate_egos
from swaygraph_jobs.api import Swaygraph

DEMO_HOME = Path(".swaygraph-demo")
REPORT = "report.html"
_MARK = "this-is-a-demo"


def demo(home: Path = DEMO_HOME, device: str | None = None) -> dict[str, pd.DataFrame]:
    """Simulate, load and forecast, on a private server of the demo's own. Returns titled answers.

    It leaves report.html in the home. The server is stopped afterwards; any command with the same
    home starts it again.
    """
    home = home.expanduser()
    if home.exists() and any(home.iterdir()) and not (home / _MARK).exists():
        raise InputError(f"{home} is not the demo's own. Give the demo a new or empty folder.")
    with Swaygraph(home, neo4j_uri="", device=device) as graph:
        make_home(home)
        (home / _MARK).touch()
        try:
            log.info("Simulating a town")
            town = simulate_town()
            # The last of these half-years is the one in which the town's log ends.
            egos = simulate_egos(town.users["user"].tolist(), 4, start="2023-07-01")
            graph.load(**town.tables, **egos.tables)
            run = graph.refresh()
            graph.values_forecast()
            graph.report(home / REPORT)
            return _answers(graph, town.truth, run)
        finally:
            graph.db_stop()


def _answers(graph: Swaygraph, truth: pd.DataFrame, run: pd.DataFrame) -> dict[str, pd.DataFrame]:
    edges = graph.export_influence().merge(truth, on=["source", "target"], suffixes=("", "_true"))
    agreement = edges["probability"].corr(edges["probability_true"], method="spearman")
    top = graph.query("top-influencers", limit=5)
    user, name = top.loc[0, ["user", "name"]]
    forecasts = graph.query("forecasts", user=user, limit=5)
    item, title = forecasts.loc[0, ["item", "name"]]
    return {
        "The run": run.assign(rank_agreement_with_truth=agreement),
        "Top influencers": top,
        f"Who influences {name}": graph.query("influencers", user=user, limit=5),
        f"What {name} may do next": forecasts,
        f"Who is likely to go to {title}": graph.query("audience", item=item, limit=5),
        f"Who pulls the values of {name}": graph.query("values-pulls", user=user, limit=5),
    }
