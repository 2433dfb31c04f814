"""Beginning a campaign: drawing its arms, or importing them."""

import pandas as pd

from swaygraph import times
from swaygraph.campaigns.arms import NO_INFLUENCES, Campaign, Campaigns, Design
from swaygraph.campaigns.clusters import clustering
from swaygraph.campaigns.effects import Assignment
from swaygraph.campaigns.exposure import Edges, near
from swaygraph.errors import InputError
from swaygraph.serving.predictor import Predictor
from swaygraph.spread.network import Network
from swaygraph.store import exclusions
from swaygraph.store.read.contacts import read_contacts
from swaygraph.store.read.extract import GraphSource
from swaygraph.store.read.known_ids import require_item
from swaygraph.store.runs import recorded_runs
from swaygraph.utils.progress import log
from swaygraph.workspace.workspace import Workspace
from swaygraph.workspace.writing import writing
from swaygraph_jobs.ingest.escaped_ids import literal_ids
from swaygraph_jobs.targeting.outcomes import adopters, as_recorded
from swaygraph_loaders.arms import read_arms
from swaygraph_loaders.readers.reading import Input


def draw_arms(
    workspace: Workspace,
    design: Design,
    audience: pd.Index,
    everyone: pd.Index,
    predictor: Predictor,
    clusters: bool | None,
) -> pd.DataFrame:
    """Draw and save them. The caller holds the lease."""
    run, size, audience = predictor.run, len(audience), audience.sort_values()
    users = audience_first(audience, everyone)
    edges = edges_near(size, users, run.table("influences"))
    cluster, reason = clustering(size, design.held_out(size), edges, clusters)
    log.info("%s", reason)
    arms, saved = design.draw(audience, cluster), _by_id(users, edges)
    Campaigns(workspace.folder).save(design, arms, run.id, predictor.as_of, times.now(), saved)
    return arms


def import_arms(
    workspace: Workspace, name: str, source: Input, item: str, began: times.Time | None
) -> None:
    start = None if began is None else times.parse_time(began)
    arms = read_arms(source, literal_ids(workspace), workspace.settings)
    require_item(workspace.connection, item)
    with writing(workspace):
        campaigns, everyone = Campaigns(workspace.folder), read_contacts(workspace.connection).index
        arms = _usable(workspace, arms, everyone)
        if earlier := campaigns.find(name):
            _require_same(earlier, arms, everyone, item, start)
            return
        design = Design(name, item, float(arms["held_out"].mean()), None, 0)
        start = _start(workspace, item) if start is None else start
        users = audience_first(pd.Index(arms["user"]), everyone)
        run, influences = _influences_before(workspace, start)
        saved = _by_id(users, edges_near(len(arms), users, influences))
        campaigns.save(design, arms, run, start, times.now(), saved, imported=True)


def audience_first(audience: pd.Index, everyone: pd.Index) -> pd.Index:
    return audience.append(everyone[~everyone.isin(audience)])


def edges_near(audience: int, users: pd.Index, influences: pd.DataFrame) -> Edges:
    network = Network.among(users, influences)
    return near(audience, Edges(network.source, network.target, network.probability))


def _by_id(users: pd.Index, edges: Edges) -> pd.DataFrame:
    return pd.DataFrame(edges._asdict() | {"source": users[edges[0]], "target": users[edges[1]]})


def _usable(workspace: Workspace, arms: pd.DataFrame, everyone: pd.Index) -> pd.DataFrame:
    """Less those who are left out. To drop the unknown too would keep only the likelier buyers."""
    absent = pd.Index(arms["user"]).difference(everyone)
    unknown = absent[~workspace.tombstones.cover(absent)]
    if len(unknown := unknown.difference(exclusions.listed(workspace.connection))):
        raise InputError(
            f"{len(unknown):,} of the {len(arms):,} users in the arms are not in the graph (the "
            f"first is {unknown[0]!r}). Add them with `swaygraph load --users`, even if they have "
            "done nothing."
        )
    if len(absent):
        log.info("Leaving out %s users who are excluded or erased", f"{len(absent):,}")
    arms = arms[arms["user"].isin(everyone)].reset_index(drop=True)
    if arms["held_out"].nunique() < 2:
        raise InputError("The arms need both treated and held-out users.")
    draw = Assignment(arms)
    if not draw.weight.any():
        raise InputError("No stratum has both arms. If groups were drawn whole, they are clusters.")
    if idle := draw.size[draw.weight == 0].sum():
        log.warning("%s users are in a stratum with one arm, and are not compared.", f"{idle:,}")
    return arms


def _require_same(
    earlier: Campaign, arms: pd.DataFrame, everyone: pd.Index, item: str, start: int | None
) -> None:
    saved = earlier.arms()
    saved = saved[saved["user"].isin(everyone)].reset_index(drop=True)
    if not (saved.equals(arms) and item == earlier.design.item and start in (None, earlier.as_of)):
        raise InputError(
            f"The campaign {earlier.design.name!r} has other arms, another item or another "
            f"beginning. Choose another name, or if it was a mistake, delete {earlier.folder}."
        )


def _start(workspace: Workspace, item: str) -> int:
    """The item's first action, or else the end of the data: before it, there was no effect."""
    history = as_recorded(GraphSource(workspace.connection).whole)
    start = int(adopters(history, item)["time"].to_numpy().min(initial=history.as_of))
    if start <= times.ALWAYS + 1:
        raise InputError("The actions do not tell when the campaign began. Say so with --began.")
    log.info("Taking the campaign to begin at %s; see --began.", times.format_time(start))
    return start


def _influences_before(workspace: Workspace, start: int) -> tuple[int | None, pd.DataFrame]:
    """Of the last run that had not seen what the campaign did, if it is still kept."""
    for record in recorded_runs(workspace.connection):
        if record.status in ("published", "superseded") and record.as_of <= start:
            return record.id, workspace.saved_run(record).table("influences")
    return None, NO_INFLUENCES
