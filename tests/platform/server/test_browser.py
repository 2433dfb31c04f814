import re

import psutil
import pytest
from playwright.sync_api import expect

from swaygraph.errors import BusyError, InputError
from swaygraph_jobs import Swaygraph
from tests.browsing import page  # noqa: F401
from tests.helpers import execute, table


@pytest.mark.long
def test_neo4j_browser_runs_on_loopback_once_asked_for(own_server, page, command):  # noqa: F811
    odd = 'a"; \\ $limit //'
    own_server.load(
        friends=table("user,friend\nann,bob").assign(user=odd),
        users=table("user,name\nann,Ann\nbob,Bob").replace("ann", odd),
    )
    execute(
        own_server,
        "MATCH (a)-[:FRIEND]-(b {id: 'bob'}) CREATE (b)-[:INFLUENCES {probability: 0.63}]->(a)",
    )
    before = own_server.server.running()
    assert "browser" not in own_server.db_status()
    assert not list(own_server.server.folder.glob("lib/*neo4j-browser*"))
    with own_server.writing(), Swaygraph(own_server.settings.home) as other:
        with pytest.raises(BusyError):
            other.db_browser()
        assert own_server.server.running() == before

    shown = command("db", "browser", "--home", own_server.settings.home).stdout
    launch = own_server.server.running()
    assert launch.browser_url in shown
    assert own_server.server.password not in shown
    assert own_server.db_browser().at[0, "browser"] == launch.browser_url
    sockets = psutil.Process(launch.pid).net_connections()
    listening = [c.laddr for c in sockets if c.status == psutil.CONN_LISTEN]
    assert {(a.ip.removeprefix("::ffff:"), a.port) for a in listening} == {
        ("127.0.0.1", before.port),
        ("127.0.0.1", launch.browser_port),
    }

    failures = set()
    page.on("requestfailed", lambda r: "//127.0.0.1:" in r.url or failures.add(r.failure))
    page.set_default_timeout(60_000)
    page.goto(launch.browser_url)
    page.get_by_test_id("password").fill(own_server.server.password)
    page.get_by_test_id("connect").click()
    page.get_by_text("You are connected").wait_for()

    def paste(text):
        page.locator("#monaco-main-editor").click()
        page.evaluate("text => navigator.clipboard.writeText(text)", text)
        page.keyboard.press("ControlOrMeta+V")
        page.get_by_test_id("editor-Run").click()

    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    paste(re.search(":style.*", shown)[0])
    home = own_server.settings.home
    paste(command("--home", home, "query", "influencers", f"user={odd}", "--show").stdout)
    expect(page.locator("svg .relationship", has_text="0.63")).to_have_count(1, timeout=60_000)
    assert sorted(map(str.strip, page.locator("svg .node").all_text_contents())) == ["Ann", "Bob"]
    assert failures == {"csp"}  # the page itself refused every outside request


def test_no_browser_is_served_for_an_outside_server(graph):
    with pytest.raises(InputError, match="outside server"):
        graph.db_browser()
