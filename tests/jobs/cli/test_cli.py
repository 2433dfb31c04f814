import json
import os
import subprocess
import sys

import pandas as pd
import pytest

from swaygraph.errors import InputError
from swaygraph_jobs.demo import demo
from swaygraph_jobs.output.exporting import write_table
from tests.helpers import Inspectable, execute, table


def test_from_files_to_answers(graph, town, command, tmp_path):
    for name in ("friends", "actions"):
        town.tables[name].to_csv(tmp_path / f"{name}.csv.gz", index=False)
    loaded = command("load", "--friends", "friends.csv.gz", "--actions", "actions.csv.gz")
    assert graph.connection.address.uri in loaded.stderr
    assert str(len(town.actions)) in loaded.stdout

    command("refresh", "--model", "ifc-sidl", "--set", "layers=16-8", "--horizon", "14d")
    command("export", "influence", "--out", "edges.csv")
    strongest = pd.read_csv(tmp_path / "edges.csv").nlargest(1, "probability").iloc[0]
    asked = command("query", "influencers", f"user={strongest.target}", "limit=1", "--format=json")
    (row,) = json.loads(asked.stdout)
    assert row["user"] == strongest.source
    assert row["probability"] == pytest.approx(strongest.probability)

    (tmp_path / "pairs.csv").write_text("user,item\n007,NA\n")
    command("predict", "--pairs", "pairs.csv", "--out", "answers.csv")
    header, answer = (tmp_path / "answers.csv").read_text().splitlines()
    assert header == "user,item,probability,note,as_of"
    assert answer.startswith("007,NA,0.")

    unknown = command("query", "forecasts", "user=nobody", "--format", "json")
    assert unknown.stdout == "[]\n"
    assert "There is no user 'nobody'" in unknown.stderr


def test_expected_failures_are_one_message(graph, command):
    assert "missing.csv: No such file" in command("load", "--users", "missing.csv", status=2).stderr
    assert "Try: influencers" in command("query", "influencer", status=2).stderr


def test_queries_check_their_parameters_and_cannot_write(graph):
    for name, given, message in [
        ("influencers", {}, "needs user="),
        ("influencers", {"user": "a", "top": 1}, "has no 'top'"),
        ("top-influencers", {"limit": "-1"}, "whole number"),
    ]:
        with pytest.raises(InputError, match=message):
            graph.query(name, **given)
    with pytest.raises(InputError, match="only reads"):
        graph.cypher("CREATE (:User {id: 'x'})")
    assert execute(graph, "MATCH (user:User) RETURN user") == set()


def test_formulas_stay_text_in_csv_and_parquet_is_exact(tmp_path):
    rows = table("user\n=1+1\n@ann\n-5\n-x\nplain")
    write_table(rows, tmp_path / "a.csv")
    write_table(rows, tmp_path / "a.parquet")
    assert (tmp_path / "a.csv").read_text().split() == [
        "user",
        "'=1+1",
        "'@ann",
        "-5",
        "'-x",
        "plain",
    ]
    assert pd.read_parquet(tmp_path / "a.parquet").equals(rows)


def imported_by(*words):
    argv = [sys.executable, "-X", "importtime", "-m", "swaygraph_jobs", *words]
    done = subprocess.run(argv, capture_output=True, text=True, check=True)
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_help_imports_nothing_heavy():
    imported = imported_by("--help")
    assert "typer" in imported
    assert not imported & {"numpy", "pandas", "torch", "neo4j", "pydantic"}


def test_a_query_imports_no_array_library(graph):
    packages = {name.partition(".")[0] for name in imported_by("query", "bridges") if "." in name}
    assert "neo4j" in packages
    assert not packages & {"numpy", "pandas", "torch", "scipy"}


def test_every_format_keeps_values_and_users_text_as_they_are(graph, command):
    asked = [
        "query",
        "--cypher=RETURN $text AS text, -5 AS n, null AS gap, 0.0 / 0 AS nan, date($day) AS d",
        "day=2024-05-01",
        "text==1,\x1b[b]",
    ]
    assert json.loads(command(*asked, "--format=json").stdout) == [
        {"text": "=1,\x1b[b]", "n": -5, "gap": None, "nan": None, "d": "2024-05-01"}
    ]
    as_csv = command(*asked, "--format=csv").stdout
    assert as_csv == 'text,n,gap,nan,d\n"\'=1,\x1b[b]",-5,,,2024-05-01\n'
    assert command(*asked).stdout.splitlines()[-1].split() == ["=1,\\x1b[b]", "-5", "2024-05-01"]
    assert "a=USER b=USER" in command("query").stdout


@pytest.mark.long
def test_the_demo_keeps_to_a_home_and_server_of_its_own(graph, command, tmp_path):
    shown = command("demo").stdout
    assert "Who influences" in shown
    assert "Try next" in shown
    report = tmp_path / ".swaygraph-demo/report.html"
    assert shown.endswith(f"{report.as_uri()}\n")
    assert '"totals":{"people":400,' in report.read_text()
    assert execute(graph, "MATCH (n) RETURN n") == set()
    assert not graph.settings.home.exists()
    assert not Inspectable(tmp_path / ".swaygraph-demo").server.running()
    with pytest.raises(InputError, match="not the demo's own"):
        demo(tmp_path)


def test_output_is_utf_8_in_an_ascii_locale(graph):
    graph.load(users=table("user\nJosé"))
    words = "query", "--cypher", "MATCH (user:User) RETURN user.id AS id"
    plain = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    shown = subprocess.check_output([sys.executable, "-m", "swaygraph_jobs", *words], env=plain)
    assert "José" in shown.decode()
