"""The Python interface: one method for each command."""

from swaygraph.workspace import Workspace
from swaygraph_jobs import answers, database, load, predict, refresh, viewing


class Swaygraph(Workspace):
    """A home and its database.

    with Swaygraph() as graph:
        graph.load(friends="friends.csv", actions=checkins)
        graph.refresh()
        graph.query("influencers", user="ada")
    """

    load = load.load
    refresh = refresh.refresh
    predict = predict.predict
    queries = staticmethod(answers.queries)
    query = answers.query
    cypher = answers.cypher
    export_influence = answers.export_influence
    to_networkx = viewing.to_networkx
    to_torch_geometric = viewing.to_torch_geometric
    objects = viewing.objects
    report = viewing.report
    bloom = viewing.bloom
    db_start = database.start
    db_stop = database.stop
    db_status = database.status
    db_browser = database.browser
