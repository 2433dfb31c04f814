import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from swaygraph.errors import InputError
from tests.helpers import execute, table

HOSTILE = "</script><b>x"
ODD_ID = "a&b=c #é+%41 $data <!--"
NAMES = ["Søren Straße", "Łukasz O\u2019Brien", "Twin " + "W" * 200, "Twin " + "W" * 200]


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


def require_fit_for_a_phone(page):
    """Nothing is off the screen, and no picture is scaled down."""
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    outside = """texts => texts.filter((text) => {
        const [box, { a, b }] = [text.getBoundingClientRect(), text.getScreenCTM()];
        return box.left < 0 || box.right > 390 || Math.hypot(a, b) < 0.99;
    }).length"""
    assert page.locator("svg text").evaluate_all(outside) == 0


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

    expect(page.locator("#verdict")).to_contain_text(f"Tested on {run['adopters']:,.0f} actions")
    expect(page.locator("#verdict")).to_contain_text(graph.status().verdict)
    assert column(page, "#leaders") == graph.query("top-influencers")["name"].tolist()
    strongest = graph.query("strongest-ties", limit=10)
    assert column(page, "#strongest", 2) == strongest["target_name"].tolist()
    assert column(page, "#quality")[:4] == [
        "ic-em (this model)",
        "Counting friends",
        "Popularity",
        "A recommender",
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
    assert titles == [*around[0]["name"], *around[1]["name"]]
    expect(page.locator("#graph")).to_contain_text("90% range 1.0% to 50%")
    expect(search(page, "<B>X").locator("bdi")).to_have_text([HOSTILE, HOSTILE])
    expect(page.locator("b")).to_have_count(0)

    name = members.at[5, "name"]
    expect(search(page, name.upper()).first).to_contain_text(name)
    page.keyboard.press("Enter")
    expect(page.locator("#panel h2")).to_have_text(name)
    page.go_back()
    expect(page.locator("#panel h2")).to_have_text(HOSTILE)
    expect(search(page, "nobody at all")).to_have_count(0)


def plant_ties(graph, user):
    """Leaves the user a strong tie, a faint one and a companion. Gives the three friends."""
    friends = graph.query("influencers", user=user, limit=3)["user"].tolist()
    execute(
        graph, "MATCH ()-[t:INFLUENCES]->(:User {id: $user}) SET t.probability = 0.0", user=user
    )
    values = [
        {"probability": 0.63, "low": 0.5, "high": 0.7},
        {"probability": 0.0054499, "low": 0.0, "high": 0.1},  # 0.55%, if it were rounded twice
        {"together": 0.4},
    ]
    plant = """UNWIND $rows AS row
        MATCH (:User {id: row[0]})-[tie:INFLUENCES]->(:User {id: $user}) SET tie += row[1]"""
    execute(graph, plant, user=user, rows=[list(row) for row in zip(friends, values, strict=True)])
    return friends


def test_a_manager_on_a_phone_finds_whom_to_invite(graph, town, visit, page, tmp_path):
    graph.load(**town.tables)
    graph.refresh("friend-count", force=True)
    event = graph.query("upcoming").iloc[0]
    shy, gone, guest = graph.query("audience", item=event["item"])["user"][:3]
    graph.privacy_opt_out([gone])
    friends = plant_ties(graph, shy)
    going = set(town.actions.loc[town.actions["item"] == event["item"], "user"])
    graph.load(
        users=pd.DataFrame(
            {"user": [shy, *friends], "name": NAMES, "contactable": ["no", "yes", "yes", "yes"]}
        ),
        items=pd.DataFrame({"item": [event["item"]], "capacity": len(going) + 50}),
    )
    page.set_viewport_size({"width": 390, "height": 700})
    path = graph.report(tmp_path / "report.html")
    assert f'"{gone}"' not in path.read_text()
    visit(path)
    require_fit_for_a_phone(page)

    link = page.locator("#events td a").first
    link.scroll_into_view_if_needed()
    position = page.evaluate("scrollY")
    expect(page.locator("#events td").first).to_contain_text(f"50 of {len(going) + 50} left")
    link.click()
    expect(page).to_have_title(f"{event['name']} · Who sways whom")
    expect(page.locator("#panel")).to_contain_text(f"Expect {event['low']} to {event['high']} more")
    audience = graph.query("audience", item=event["item"], limit=30)["user"].tolist()
    links = page.locator("#stage td > a").evaluate_all("links => links.map((a) => a.hash)")
    assert links == [f"#person={user}" for user in audience]
    ties = graph.export_influence().query("target == @guest and source in @going")
    category = town.items.set_index("item")["category"]
    done = town.actions.loc[town.actions["user"] == guest, "item"].unique()
    reasons = column(page, "#stage", 2)[audience.index(guest)]
    assert f"chosen {sum(category[done] == category[event['item']])} other" in reasons
    assert re.search(rf"\n{len(ties)} friends? went first", reasons)
    require_fit_for_a_phone(page)
    page.go_back()
    expect(page).to_have_title("Summary · Who sways whom")
    assert page.evaluate("scrollY") == position > 0

    for typed in ("lukasz o'brien", "OBrien", event["name"], "soren strasse"):
        expect(search(page, typed).first).to_be_visible()
    page.keyboard.press("Enter")
    expect(page.locator("#panel h2")).to_have_text(f"{NAMES[0]}do not contact")
    expect(page.locator("#panel h2")).to_be_focused()
    faint = page.locator(f"#graph a[href='#person={friends[1]}']").first
    expect(faint).to_contain_text(re.compile(f"{friends[1]}.*no evidence of influence0.54%"))
    lines = page.locator(".ribbons [stroke-width]")
    strong, weak = (float(lines.nth(at).get_attribute("stroke-width")) for at in (0, 1))
    assert strong > 8 * weak
    expect(page.locator(".ribbons [stroke-dasharray]")).to_have_count(1)
    require_fit_for_a_phone(page)
    page.click("#trail a:last-child")
    expect(page.locator(f"#graph a[href='#person={shy}']")).to_contain_text("do not contact")
    require_fit_for_a_phone(page)

    assert search(page, "twin www").locator("small bdi").count() == 2
    more = search(page, "an").last
    count = int(re.match(r"8 of (\d+) matches", more.inner_text())[1])
    more.click()
    expect(page.locator("#results td a")).to_have_count(count)
    page.goto(f"{path.as_uri()}#person={gone}")
    expect(page.locator("#missing")).to_contain_text(f"no page for the person “{gone}”")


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
    assert page.locator("#graph a > title").all_text_contents()[: len(friends)] == friends
    assert graph.report(tmp_path / "all.html").stat().st_size > path.stat().st_size


def test_a_graph_with_no_ties_still_has_forecasts_to_find(graph, town, visit, tmp_path):
    with pytest.raises(InputError, match="Nothing is published"):
        graph.report(tmp_path / "report.html")
    assert not (tmp_path / "report.html").exists()
    graph.load(actions=town.actions.replace({town.users.at[0, "user"]: ODD_ID}), items=town.items)
    graph.refresh("popularity", force=True)
    with pytest.raises(InputError, match="not a plain file"):
        graph.report(tmp_path)
    page = visit(graph.report(tmp_path / "report.html"))
    expect(page.locator("#cautions")).to_contain_text("There are no ties")
    expect(page.locator("#events td a").first).to_have_text(graph.query("upcoming").at[0, "name"])
    expect(page.locator("#graph, #leaders")).to_have_count(0)
    search(page, "#e+").click()
    expect(page.locator("#panel h2")).to_have_text(ODD_ID)
    forecasts = graph.query("forecasts", user=ODD_ID, limit=6)["name"].tolist()
    expect(page.locator("#panel td bdi")).to_have_text(forecasts)
    expect(page.locator("#panel")).not_to_contain_text("rank")


def test_it_says_why_a_run_has_no_forecasts(graph, visit, tmp_path):
    graph.load(friends=table("user,friend\na,b"), actions=table("user,item,time\na,x,2024-01-01"))
    graph.refresh("friend-count")
    page = visit(graph.report(tmp_path / "report.html"))
    expect(page.locator("#cautions")).to_contain_text("no forecasts. The actions fall on 1 date")
    search(page, "b").click()
    expect(page.locator("#panel")).to_contain_text("1 date")
