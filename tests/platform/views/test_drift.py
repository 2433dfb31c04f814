from playwright.sync_api import expect

from swaygraph.values.simulation import simulate_egos
from tests.helpers import execute
from tests.platform.views.test_report import HOSTILE, visit  # noqa: F401


def test_the_report_shows_communities_drift_and_nobodys_values(graph, town, visit, tmp_path):  # noqa: F811
    graph.load(**town.tables)
    graph.refresh("popularity", force=True)
    expect(visit(graph.report(tmp_path / "without.html")).locator("#drift")).to_have_count(0)

    # All of the largest community are scored, and too few of the next to be shown.
    first, second = graph.query("communities", limit=2)["community"]
    members = graph.query("community", n=first)["user"].tolist()
    few = graph.query("community", n=second, limit=4)["user"].tolist()
    egos = simulate_egos(members + few, 3)
    graph.load(scores=egos.scores.replace({"hedonism": HOSTILE}), interactions=egos.interactions)
    rows = graph.values_forecast()
    mean = rows.query("dimension == @HOSTILE and user in @members")["forecast"].mean()
    with_run = graph.report(tmp_path / "with.html")
    execute(graph, "MATCH (run:Run) DELETE run")

    for path, maps in ((with_run, 1), (graph.report(tmp_path / "alone.html"), 0)):
        page = visit(path)
        expect(page.locator("#explorer")).to_have_count(maps)
        expect(page.locator("#drift .legend")).to_have_text(f"Community {first}")
        expect(page.locator("#drift h3").first).to_have_text(HOSTILE)
        expect(page.locator("#drift circle")).to_have_count(5 * 4)
        title = page.locator("#drift svg").first.locator("title").last
        expect(title).to_contain_text(f"forecast {mean:#.3g}, over {len(members)} members")
