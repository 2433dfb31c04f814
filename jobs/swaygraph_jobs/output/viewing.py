"""The published answers as a report, a Bloom perspective, and objects for notebooks."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from swaygraph import times
from swaygraph.errors import InputError, MissingExtraError
from swaygraph.runs.cautions import MAX_AGE, cautions, earlier_figures, lapses
from swaygraph.store.footprint import create_indexes
from swaygraph.store.read.published import published_forecasts, published_network
from swaygraph.store.runs import published_among, recorded_runs
from swaygraph.utils.progress import log
from swaygraph.views import networks
from swaygraph.views.bloom import perspective
from swaygraph.views.report import render, render_within_limit
from swaygraph.views.report_data import RunReport, drift_data
from swaygraph.workspace.track_record import read_track_record
from swaygraph.workspace.workspace import Workspace
from swaygraph.workspace.writing import writing
from swaygraph_jobs.output.exporting import output_file

if TYPE_CHECKING:
    import networkx as nx
    from torch_geometric.data import HeteroData

    from swaygraph.store.read.objects import Objects


def report(workspace: Workspace, out: str | Path, people: int | None = None) -> Path:
    """Write one HTML file that works offline, with a page each for at most `people` users.

    By default that is up to 10,000, or as many as keep the file under 10 MB.
    """
    if people is not None and people < 1:
        raise InputError(f"people must be at least 1, not {people}.")
    with output_file(Path(out), (".html", ".htm")) as draft:
        published = published_among(recorded_runs(workspace.connection))
        # Values need no refresh, and then make a report by themselves.
        if not published and (drift := drift_data(workspace.connection))["drifting"]["id"]:
            page = render(drift)
        else:
            content = _run_report(workspace)
            page = render(content.data(people)) if people else render_within_limit(content.data)
        draft.write_text(page, encoding="utf-8")
    return Path(out).resolve()


def _run_report(workspace: Workspace) -> RunReport:
    run, runs = workspace.published_run(), recorded_runs(workspace.connection)
    log.info("Writing the report of run %d", run.id)
    due = times.now() - times.parse_duration(MAX_AGE)
    warnings = [
        *cautions(run),
        *lapses(runs, published_among(runs), due),
        *earlier_figures([other for other in runs if other.id == run.id]),
    ]
    return RunReport(workspace.connection, run, read_track_record(workspace), warnings)


def bloom(workspace: Workspace, out: str | Path) -> Path:
    """Write a perspective for Neo4j Bloom, and create the indexes that its search needs."""
    with output_file(Path(out), (".json",)) as draft:
        with writing(workspace):
            create_indexes(workspace.connection, for_search=True)
        draft.write_text(json.dumps(perspective(workspace.connection), indent=2))
    return Path(out).resolve()


def to_networkx(workspace: Workspace) -> "nx.DiGraph":
    """Every user who has scores, and every INFLUENCES edge with its properties."""
    return networks.as_networkx(*published_network(workspace.connection))


def to_torch_geometric(workspace: Workspace) -> "HeteroData":
    """Users' scores, and the `influences` and `likely_to` edges, as tensors."""
    users, influences = published_network(workspace.connection)
    forecasts = published_forecasts(workspace.connection, users.index)
    return networks.as_hetero_data(users, influences, forecasts)


def objects(workspace: Workspace) -> "Objects":
    """A py2neo repository, and its classes User, Item and Community."""
    try:
        from swaygraph.store.read.objects import object_classes
    except ModuleNotFoundError as error:
        raise MissingExtraError("Using py2neo", "py2neo") from error
    return object_classes(workspace.connection)
