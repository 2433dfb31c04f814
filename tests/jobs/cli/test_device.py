import pkgutil
from importlib import import_module

import pytest
from typer.testing import CliRunner

from swaygraph.errors import InputError
from swaygraph_jobs.cli import commands
from swaygraph_jobs.cli.app import app
from tests.helpers import run_statuses, table

COMMANDS = [
    "refresh --model l-sidl",
    "schedule --model sway",
    "update",
    "predict --pairs pairs.csv --out answers.csv",
    "explain ada gig",
    "audience gig",
    "seeds --item gig",
    "outlook curve ada gig",
    "outlook turnout gig",
    "outlook next gig",
    "evaluate --models path",
    "tune --model g-sidl --grid epochs=1,2",
    "study visibility",
    "study size",
    "privacy erase ada",
]


def test_every_command_refuses_a_missing_device_and_changes_nothing(
    graph, town, tmp_path, monkeypatch
):
    graph.load(**town.tables)
    graph.load(users=table("user\nada"), items=table("item\ngig"))
    graph.refresh("g-sidl", {"epochs": 1})
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pairs.csv").write_text("user,item\nada,gig\n")
    monkeypatch.setattr(import_module("swaygraph_jobs.cli.app"), "log_to_stderr", lambda _: None)
    for module in pkgutil.iter_modules(commands.__path__):
        import_module(f"{commands.__name__}.{module.name}")
    for words in COMMANDS:
        with pytest.raises(InputError, match="The device cuda:99 cannot be used"):
            CliRunner().invoke(app, f"{words} --device cuda:99", catch_exceptions=False)
    assert run_statuses(graph) == {1: "published"}
