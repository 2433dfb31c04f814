"""The Python interface: one method for each command."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import wraps
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from swaygraph.workspace.workspace import Workspace
from swaygraph_jobs import values
from swaygraph_jobs.admin import backup, clean, database
from swaygraph_jobs.evaluation import evaluate, shuffle, study
from swaygraph_jobs.http import serve
from swaygraph_jobs.ingest import load
from swaygraph_jobs.nightly import doctor, schedule, status
from swaygraph_jobs.output import answers, viewing
from swaygraph_jobs.pipeline import refresh, rollback, update
from swaygraph_jobs.privacy import consent, disclosure, erase, exclude
from swaygraph_jobs.scoring import explain, outlook, predict
from swaygraph_jobs.targeting import audience, campaign, seeds

P = ParamSpec("P")
T = TypeVar("T")


def _command(
    job: Callable[Concatenate[Workspace, P], T],
) -> Callable[Concatenate["Swaygraph", P], T]:
    @wraps(job)
    def method(self: "Swaygraph", /, *arguments: P.args, **named: P.kwargs) -> T:
        return job(self._workspace, *arguments, **named)

    return method


class Swaygraph(AbstractContextManager["Swaygraph"]):
    """A home and its database. Takes any setting by name, and starts nothing until it is needed.

    with Swaygraph() as graph:
        graph.load(friends="friends.csv", actions=checkins)
        graph.refresh()
        graph.query("influencers", user="ada")
    """

    def __init__(self, home: str | Path | None = None, **settings: Any) -> None:
        self._workspace = Workspace(home, **settings)

    def __repr__(self) -> str:
        settings = self._workspace.settings
        server = self._workspace.outside_address() or "its private server"
        return f"<Swaygraph in {settings.home}, on {server}>"

    def __exit__(self, *_: object) -> None:
        self.close()

    close = _command(Workspace.close)
    snapshot = _command(Workspace.snapshot)
    published_run = _command(Workspace.published_run)

    load = _command(load.load)
    refresh = _command(refresh.refresh)
    update = _command(update.update)
    top_items = _command(predict.top_items)
    predict = _command(predict.predict)
    explain = _command(explain.explain)
    curve = _command(outlook.curve)
    turnout = _command(outlook.turnout)
    who_is_next = _command(outlook.who_is_next)
    serve = _command(serve.serve)

    audience = _command(audience.audience)
    evaluate_seeds = _command(seeds.evaluate_seeds)
    seeds = _command(seeds.seeds)
    campaigns = _command(campaign.campaigns)
    campaign_arms = _command(campaign.campaign_arms)
    campaign = _command(campaign.campaign)

    queries = staticmethod(answers.queries)
    query = _command(answers.query)
    query_text = _command(answers.query_text)
    cypher = _command(answers.cypher)
    export_influence = _command(answers.export_influence)
    export_forecasts = _command(answers.export_forecasts)
    to_networkx = _command(viewing.to_networkx)
    to_torch_geometric = _command(viewing.to_torch_geometric)
    objects = _command(viewing.objects)
    report = _command(viewing.report)
    bloom = _command(viewing.bloom)

    shuffle_test = _command(shuffle.shuffle_test)
    tune = _command(evaluate.tune)
    evaluate = _command(evaluate.evaluate)
    study_visibility = _command(study.study_visibility)
    study_activity = _command(study.study_activity)
    study_size = _command(study.study_size)

    values_scores = _command(values.scores)
    values_contacts = _command(values.contacts)
    values_evaluate = _command(values.evaluate_values)
    values_forecast = _command(values.forecast_values)
    values_plot = _command(values.plot)

    run_night = _command(schedule.run_night)
    schedule = _command(schedule.schedule)
    status = _command(status.status)
    doctor = _command(doctor.doctor)
    rollback = _command(rollback.rollback)
    exclusions = _command(exclude.list_exclusions)
    include = _command(exclude.include)
    exclude = _command(exclude.exclude)

    privacy_export = _command(disclosure.export)
    privacy_opt_out = _command(consent.opt_out)
    privacy_opt_in = _command(consent.opt_in)
    privacy_erase = _command(erase.erase)
    privacy_audit = _command(disclosure.audit)
    clean = _command(clean.clean)

    db_dump = _command(backup.dump)
    db_restore = _command(backup.restore)
    db_start = _command(database.start)
    db_stop = _command(database.stop)
    db_status = _command(database.server_status)
    db_browser = _command(database.browser)
