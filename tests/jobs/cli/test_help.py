import pkgutil
import re
from importlib import import_module

import typer

from swaygraph_jobs.cli import commands
from swaygraph_jobs.cli.app import app


def test_the_home_is_named_before_the_command_or_after_it(command, tmp_path):
    for words in (["--home=a", "db", "dump"], ["--home=b", "db", "dump", "--home=a"]):
        refused = command(*words, "--out=x.zip", status=2)
        assert f"no database in {tmp_path / 'a'} " in refused.stderr


def test_help_lists_every_command_once_and_whole_with_the_everyday_ones_first(command):
    for module in pkgutil.iter_modules(commands.__path__):
        import_module(f"{commands.__name__}.{module.name}")
    root = typer.main.get_command(app)
    for words, group in [([], root), (["privacy"], root.commands["privacy"])]:
        shown = command(*words, "--help").stdout
        listed = re.findall(r"^  ([a-z][\w-]*)  ", shown, re.MULTILINE)
        assert sorted(listed) == sorted(group.commands)
        assert words or listed[:4] == ["demo", "load", "refresh", "query"]
        for inner in group.commands.values():
            assert "".join(inner.help.partition("\n\n")[0].split()) in "".join(shown.split())
