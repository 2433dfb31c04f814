import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pandas as pd
import pytest
import requests

from swaygraph.errors import InputError
from tests.browsing import page  # noqa: F401


@pytest.fixture
def served(graph, town, tmp_path):
    """A server that starts before anything is published: a client, its address and its log."""
    graph.load(**town.tables)
    log = tmp_path / "serve.log"
    with log.open("w") as output:
        argv = [sys.executable, "-m", "swaygraph_jobs", "serve", "--port=0"]
        process = subprocess.Popen(argv, stderr=output, stdout=output)
    try:
        while not (found := re.search(r"Serving on (http://127.0.0.1:\d+)", log.read_text())):
            assert process.poll() is None, log.read_text()
            time.sleep(0.05)
        token = (graph.settings.home / "serve.token").read_text()

        def ask(route, status=200, token=token, **body):
            headers = {"Authorization": f"Bearer {token}"} if token else {}
            method = "POST" if body else "GET"
            answer = requests.request(method, found[1] + route, json=body or None, headers=headers)
            assert answer.status_code == status, answer.text
            return answer.json() if status != 413 else None

        yield ask, found[1], log
    finally:
        process.terminate()
        process.wait(30)


def test_it_answers_as_the_commands_do_across_a_refresh(graph, town, served, page):  # noqa: F811
    ask, address, log = served
    assert (graph.settings.home / "serve.token").stat().st_mode & 0o777 == 0o600
    assert "Nothing is published" in ask("/health", 503)["detail"]
    graph.refresh("friend-count")
    item = town.actions.merge(town.items.query("kind == 'venue'"))["item"].mode()[0]
    user, friend = graph.audience(item, 1).loc[0, ["user", "friend_1"]]
    pair, done = {"user": user, "item": item}, Event()

    def client(_):
        seen = set()
        while not done.wait(0.1):
            seen.add(ask("/predict", pairs=[pair])[0]["probability"])
        return seen

    with ThreadPoolExecutor(3) as pool:
        clients = pool.map(client, range(3))
        try:
            graph.refresh("ic-em", force=True)
            while ask("/health")["model"] != "ic-em":
                pass
            time.sleep(0.3)
        finally:
            done.set()
        assert len(set().union(*clients)) == 2

    routes = {
        "/predict": ({"pairs": [pair], "horizon": "7d"}, graph.predict([(user, item)], "7d")),
        "/explain": (pair, graph.explain(user, item)),
        "/top-items": ({"user": user, "limit": 3}, graph.top_items(user, 3)),
        "/audience": ({"item": item, "top": 3}, graph.audience(item, 3)),
        "/turnout": ({"at_least": 3}, graph.turnout(at_least=3)),
    }
    described = ask("/openapi.json", token=None)
    for route, (body, expected) in routes.items():
        rows = pd.DataFrame(ask(route, **body))
        pd.testing.assert_frame_equal(
            *(table.select_dtypes(float).dropna(axis=1, how="all") for table in (rows, expected))
        )
        answer = described["paths"][route]["post"]["responses"]["200"]["content"]
        name = answer["application/json"]["schema"]["items"]["$ref"].rpartition("/")[2]
        assert list(rows) == list(described["components"]["schemas"][name]["properties"])
        for token in (None, "wrong"):
            ask(route, 401, token, **body)
    ask("/health", 401, None)
    ask("/predict", 422, pairs=[pair] * 1001)
    ask("/explain", 413, user="x" * 300_000, item=item)
    assert "no item 'secret'" in ask("/explain", 400, user=user, item="secret")["detail"]

    graph.privacy_opt_out([friend])
    assert friend not in {row["user"] for row in ask("/explain", **pair)}
    assert "opted out" in ask("/top-items", 400, user=friend)["detail"]
    assert not any(name in log.read_text() for name in (user, friend, item, "secret"))

    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto(f"{address}/docs")
    page.get_by_text("/top-items").first.wait_for()
    assert all(url.startswith((address, "data:")) for url in fetched)


def test_a_token_that_others_could_know_is_refused(graph):
    with graph.writing():
        file = graph.settings.home / "serve.token"
    for text, mode, message in (("x" * 40, 0o644, "Others can read"), ("x", 0o600, "too short")):
        file.write_text(text)
        file.chmod(mode)
        with pytest.raises(InputError, match=message):
            graph.serve(port=0)
