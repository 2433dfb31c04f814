import pandas as pd
import pytest
from playwright.sync_api import expect

from swaygraph.errors import InputError
from tests.helpers import execute, table

HOSTILE = "</script><b>x"
ODD_ID = "a&b=c #é+%41 $data <!--"


@pytest.fixture
def visit(page):
    """Open a report. Any console message, error or request but for the file fails the test."""
    problems = []
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(error.message))
    page.on("request", lambda r: r.url.startswith("file:") or problems.append(r.url))

    def open_report(path):
        page.goto(path.as_uri())
        return page

    yield open_report
    assert problems == []
    assert not {"NaN", "undefined", "null"} & set(page.inner_text("body").split())


def search(page, text):
    page.fill("#search", text)
    return page.locator("#matches a")


def column(page, where, number=1):
    return page.locator(f"{where} td:nth-child({number})").all_inner_texts()


def test_from_the_map_to_a_person_and_their_forecasts(graph, town, visit, command, tmp_path):
    graph.load(**town.tables)
    run = graph.refresh("ic-em", force=True).iloc[0]
    execute(graph, "MATCH ()-[tie:INFLUENCES]->() SET tie.low = 0.01, tie.high = 0.5")
    leader = graph.query("top-influencers").iloc[0]
    item = graph.query("forecasts", user=leader["user"]).at[0, "item"]
    graph.load(
        users=pd.DataFrame({"user": [leader["user"]], "name": [HOSTILE]}),
        items=pd.DataFrame({"item": [item], "name": [HOSTILE], "category": ["<b>y"]}),
    )
    command("report", "--out", "out/report.html")
    page = visit(tmp_path / "out/report.html")

    assert column(page, "#leaders") == graph.query("top-influencers")["name"].tolist()
    strongest = graph.query("strongest-ties", limit=10)
    assert column(page, "#strongest", 2) == strongest["target_name"].tolist()
    assert column(page, "#quality")[:4] == [
        "ic-em (this model)",
        "Counting friends",
        "Popularity",
        "Recommender",
    ]
    assert column(page, "#quality", 2)[0] == f"{run['auc']:.3f}"
    expect(page.locator("#calibration circle")).to_have_count(
        len(graph.published_run().reliability)
    )
    expect(page.locator("#graph a")).to_have_count(int(run["communities"]))

    page.click(f"#graph a[href='#community={leader['community']}']")
    members = graph.query("community", n=leader["community"], limit=120)
    expect(page.locator("#graph a")).to_have_count(len(members))
    page.click(f"#graph a[href='#person={leader['user']}']")
    expect(page.locator("#panel h2")).to_have_text(HOSTILE)
    assert column(page, "#panel")[0] == f"{HOSTILE}<b>y"
    around = [
        graph.query(name, user=leader["user"], limit=8) for name in ("influencers", "influenced")
    ]
    titles = page.locator("#graph a > title").all_text_contents()
    assert titles == [HOSTILE, *around[0]["name"], *around[1]["name"]]
    expect(page.locator("#graph")).to_contain_text("90% range 1.0% to 50%")
    expect(search(page, "<B>X")).to_have_count(1)
    expect(page.locator("b")).to_have_count(0)

    name = members.at[5, "name"]
    expect(search(page, name.upper()).first).to_contain_text(name)
    page.keyboard.press("Enter")
    expect(page.locator("#panel h2")).to_have_text(name)
    page.go_back()
    expect(page.locator("#panel h2")).to_have_text(HOSTILE)
    expect(search(page, "nobody at all")).to_have_count(0)


def test_a_part_of_the_graph_is_stated_and_its_pages_stay_true(graph, town, visit, tmp_path):
    graph.load(**town.tables)
    graph.refresh("ic-em", force=True)
    path = graph.report(tmp_path / "part.html", people=12)
    page = visit(path)
    expect(page.locator("#coverage")).to_contain_text("12 of 150 people have a page")
    leaders = graph.query("top-influencers")
    assert column(page, "#leaders") == leaders["name"].tolist()
    page.click("#leaders a")
    expect(page.locator("#panel h2")).to_have_text(leaders.at[0, "name"])
    friends = graph.query("influencers", user=leaders.at[0, "user"], limit=8)["name"].tolist()
    assert page.locator("#graph a > title").all_text_contents()[1 : len(friends) + 1] == friends
    assert graph.report(tmp_path / "all.html").stat().st_size > path.stat().st_size


def test_a_graph_with_no_ties_still_has_forecasts_to_find(graph, town, visit, tmp_path):
    with pytest.raises(InputError, match="Nothing is published"):
        graph.report(tmp_path / "report.html")
    assert not (tmp_path / "report.html").exists()
    graph.load(actions=town.actions.replace({town.users.at[0, "user"]: ODD_ID}))
    graph.refresh("popularity", force=True)
    with pytest.raises(InputError, match="not a plain file"):
        graph.report(tmp_path)
    page = visit(graph.report(tmp_path / "report.html"))
    expect(page.locator("#graph")).to_contain_text("There are no ties")
    search(page, "#e+").click()
    expect(page.locator("#panel h2")).to_have_text(ODD_ID)
    assert column(page, "#panel") == graph.query("forecasts", user=ODD_ID, limit=6)["item"].tolist()


def test_it_says_why_a_run_has_no_forecasts(graph, visit, tmp_path):
    graph.load(friends=table("user,friend\na,b"), actions=table("user,item,time\na,x,2024-01-01"))
    graph.refresh("friend-count")
    page = visit(graph.report(tmp_path / "report.html"))
    expect(page.locator("#quality")).to_contain_text("no forecasts. The actions fall on 1 date")
    search(page, "b").click()
    expect(page.locator("#panel")).to_contain_text("1 date")
