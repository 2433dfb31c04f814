import io
import os
from contextlib import redirect_stdout

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from swaygraph.errors import DiskError, InputError
from swaygraph.utils.escaping import escaped, escaped_cell, unescaped
from swaygraph.workspace.workspace import Workspace
from swaygraph_jobs.cli.app import app
from swaygraph_jobs.cli.commands import (
    campaign,
    decide,
    evaluate,
    export,
    predict,
    privacy,
    values,
    views,
)
from swaygraph_jobs.cli.printing import print_rows
from swaygraph_jobs.ingest.escaped_ids import literal_ids
from swaygraph_jobs.output.exporting import output_file, write_table
from swaygraph_jobs.targeting.invitees import named_in
from swaygraph_loaders.lists import read_pairs, read_users
from swaygraph_loaders.validation.checking import check_tables
from tests.helpers import execute

AWKWARD = ["@ada", "'@ada", "''@ada", "+39 333 1234", "-mei", "=1+1", "-5", "'-5", "-1e5", "'tis"]
AWKWARD += ["'", "NA", "null", "007", "a b", '"q"', "a,b", "a\nb", "a\rb", "a\r\nb", "-٣", "user"]
TEXT = st.text("'\"=+-@ ,;|\t\r\n\\5aé", min_size=1, max_size=6)
IDS = st.lists(st.sampled_from(AWKWARD) | TEXT.map(str.strip).filter(len), min_size=1, unique=True)
# Importing adds them.
COMMANDS = (campaign, decide, evaluate, export, predict, privacy, values, views)


def people(*ids):
    return pd.DataFrame({"user": ids}, dtype="str")


def run(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


def stored(graph):
    return {user for (user,) in execute(graph, "MATCH (user:User) RETURN user.id")}


@given(st.lists(TEXT))
def test_the_escape_is_reversible_and_leaves_no_formula(texts):
    cells = escaped(pd.Series([*texts, *AWKWARD], dtype="str"))
    assert unescaped(cells).tolist() == [*texts, *AWKWARD]
    assert cells.tolist() == [escaped_cell(text) for text in [*texts, *AWKWARD]]
    assert cells[cells.str.match(r"[=+\-@\t\r]")].str.fullmatch(r"[+-]\d+").all()


@pytest.mark.parametrize("name", ["a.csv", "a.parquet", "stdout.csv"])
@given(ids=IDS)
def test_every_reader_reads_back_what_was_written(tmp_path_factory, name, ids):
    path = tmp_path_factory.getbasetemp() / name
    for rows in (people(*ids), people(*ids).assign(item=[f"{name}." for name in ids])):
        if name == "stdout.csv":
            with redirect_stdout(io.StringIO()) as printed:
                print_rows(rows, "csv")
            path.write_bytes(printed.getvalue().encode())
        else:
            write_table(rows, path)
        assert read_users(path)["user"].tolist() == ids
    assert read_pairs(path).equals(rows)
    assert check_tables({"actions": path})["actions"].rows.equals(rows)
    assert named_in(Workspace(), path, pd.Index([*ids, "other"]), "--only").tolist() == [
        *[True] * len(ids),
        False,
    ]


def test_ids_in_a_dataframe_are_literal():
    assert read_users(people(*AWKWARD))["user"].tolist() == AWKWARD


def test_rejected_rows_load_as_the_same_people_and_our_list_erases_them(graph, tmp_path):
    rows = people("ok", *AWKWARD).assign(time="soon", text="@bob hi")
    rows.loc[0, "time"] = "2024-01-01"
    graph.load(posts=rows, skip_invalid=True, rejected=(file := tmp_path / "rejected.csv"))
    file.write_bytes(file.read_bytes().replace(b"soon", b"2024-01-01"))
    for _ in range(2):
        graph.load(posts=file)
        assert stored(graph) == {"ok", *AWKWARD}
    assert execute(graph, "MATCH (post:Post) RETURN post.text") == {("@bob hi",)}
    write_table(people(*AWKWARD), file := tmp_path / "invited.csv")
    run("privacy", "erase", "--file", file)
    assert stored(graph) == {"ok"}


def test_an_id_that_was_stored_with_its_apostrophe_keeps_it(graph, tmp_path):
    graph.load(actions=people("'@ada", "bob").assign(item="'-x"))
    (daily := tmp_path / "daily.csv").write_text("user,item\n'@ada,'-x\n'@new,'-x\n")
    assert graph.load(actions=daily).at[0, "new"] == 1
    assert stored(graph) == {"'@ada", "bob", "@new"}
    assert read_pairs(daily, literal_ids(graph)).loc[0].tolist() == ["'@ada", "'-x"]
    run("privacy", "erase", "--file", daily)
    assert stored(graph) == {"bob"}
    assert graph.load(actions=daily).at[0, "erased"] == 2


def test_a_cell_that_could_be_either_of_two_users_is_refused(graph, tmp_path):
    graph.load(users=people("'@ada", "@ada"))
    (file := tmp_path / "list.csv").write_text("user\n'@ada\n")
    with pytest.raises(InputError, match="also how CSV spells"):
        run("privacy", "erase", "--file", file)
    run("privacy", "erase", "'@ada")
    assert stored(graph) == {"@ada"}
    run("privacy", "erase", "--file", file)
    assert stored(graph) == set()


def test_results_are_private_even_in_place_of_a_public_file(tmp_path):
    (tmp_path / "a.csv").touch(0o644)
    before = os.umask(0)
    try:
        write_table(people("a"), tmp_path / "a.csv")
        write_table(people("a"), tmp_path / "a.PARQUET")
        with output_file(tmp_path / "a.html") as draft:
            draft.write_text("a")
    finally:
        os.umask(before)
    assert [path.stat().st_mode & 0o777 for path in tmp_path.iterdir()] == [0o600] * 3
    assert read_users(tmp_path / "a.PARQUET").equals(people("a"))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("report --out data.csv", "must end in .html"),
        ("report --out link.html", "must end in .html"),
        ("bloom --out data.csv", "must end in .json"),
        ("privacy export ada --out data.csv", "must end in .json"),
        ("values plot --out data.csv", "must end in .png"),
        ("privacy audit --out data.xlsx", "must end in .csv"),
        ("export influence --out data.json", "must end in .csv"),
        ("evaluate --out data.png", "must end in .csv"),
        ("values forecast --out data.xlsx", "must end in .csv"),
        ("campaign may --held-out data.xlsx", "must end in .csv"),
        ("predict --pairs data.csv --out data.csv", "is being read"),
        ("audience gig --exclude d*.csv --out data.csv", "is being read"),
        ("seeds --evaluate link.html --out data.csv", "is being read"),
        ("audience gig --campaign may --out data.csv/list.csv", "not a folder"),
    ],
)
def test_a_wrong_output_is_refused_before_any_work(tmp_path, monkeypatch, words, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data.csv").write_text("user,item\na,x\n")
    (tmp_path / "link.html").symlink_to("data.csv")
    with pytest.raises((InputError, DiskError), match=message):
        run(*words.split())
    assert (tmp_path / "data.csv").read_text() == "user,item\na,x\n"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["data.csv", "link.html"]


def test_python_callers_are_refused_before_any_work_too(graph, tmp_path):
    with pytest.raises(InputError, match=r"must end in \.csv"):
        graph.evaluate(out=tmp_path / "scores.png")


def test_predict_reads_an_id_that_was_stored_with_its_apostrophe(graph, town, tmp_path):
    graph.load(actions=town.actions.replace({town.users.at[0, "user"]: "'@ada"}))
    graph.refresh("popularity")
    (pairs := tmp_path / "pairs.csv").write_text("user,item\n'@ada,x\n'@new,x\n")
    assert graph.predict(pairs)["user"].tolist() == ["'@ada", "@new"]
