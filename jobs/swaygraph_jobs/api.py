"""The Python interface: one method for each command."""

from swaygraph.workspace.workspace import Workspace
from swaygraph_jobs import values
from swaygraph_jobs.admin import backup, clean, database
from swaygraph_jobs.evaluation import evaluate, shuffle, study
from swaygraph_jobs.ingest import load
from swaygraph_jobs.nightly import doctor, schedule, status
from swaygraph_jobs.output import answers, viewing
from swaygraph_jobs.pipeline import refresh, rollback, update
from swaygraph_jobs.privacy import consent, disclosure, erase, exclude
from swaygraph_jobs.scoring import explain, outlook, predict
from swaygraph_jobs.targeting import audience, campaign, seeds


class Swaygraph(Workspace):
    """A home and its database.

    with Swaygraph() as graph:
        graph.load(friends="friends.csv", actions=checkins)
        graph.refresh()
        graph.query("influencers", user="ada")
    """

    load = load.load
    refresh = refresh.refresh
    update = update.update
    predict = predict.predict
    explain = explain.explain
    curve = outlook.curve
    turnout = outlook.turnout
    who_is_next = outlook.who_is_next

    audience = audience.audience
    evaluate_seeds = seeds.evaluate_seeds
    seeds = seeds.seeds
    campaigns = campaign.campaigns
    campaign_arms = campaign.campaign_arms
    campaign = campaign.campaign

    queries = staticmethod(answers.queries)
    query = answers.query
    cypher = answers.cypher
    export_influence = answers.export_influence
    to_networkx = viewing.to_networkx
    to_torch_geometric = viewing.to_torch_geometric
    objects = viewing.objects
    report = viewing.report
    bloom = viewing.bloom

    shuffle_test = shuffle.shuffle_test
    tune = evaluate.tune
    evaluate = evaluate.evaluate
    study_visibility = study.study_visibility
    study_activity = study.study_activity
    study_size = study.study_size

    values_scores = values.scores
    values_contacts = values.contacts
    values_evaluate = values.evaluate_values
    values_forecast = values.forecast_values
    values_plot = values.plot

    run_night = schedule.run_night
    schedule = schedule.schedule
    status = status.status
    doctor = doctor.doctor
    rollback = rollback.rollback
    exclusions = exclude.list_exclusions
    include = exclude.include
    exclude = exclude.exclude

    privacy_export = disclosure.export
    privacy_opt_out = consent.opt_out
    privacy_opt_in = consent.opt_in
    privacy_erase = erase.erase
    privacy_audit = disclosure.audit
    clean = clean.clean

    db_dump = backup.dump
    db_restore = backup.restore
    db_start = database.start
    db_stop = database.stop
    db_status = database.server_status
    db_browser = database.browser
