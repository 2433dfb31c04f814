import re
import shlex
from pathlib import Path

import pandas as pd

PAGE = Path(__file__).parents[3] / "docs/decisions.md"


def test_the_concert_story_runs(graph, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SWAYGRAPH_MODEL", "ic-em")
    names, said = {}, []
    for language, block in re.findall(r"(?s)```(python|sh|toml)\n(.*?)```", PAGE.read_text()):
        if language == "python":
            exec(block, names)
        elif language == "toml":
            Path("swaygraph.toml").write_text(block)
        else:
            said += [command(*shlex.split(line, comments=True)[1:]) for line in block.splitlines()]

    invited, held, guests, buyers = (
        set(pd.read_csv(f"{name}.csv")["user"])
        for name in ("invite", "held-out", "guests", "sales")
    )
    assert list(map(len, (invited, held, guests, buyers))) == [800, 200, 50, 200]
    assert not invited & held
    assert not guests & (held | buyers)
    assert any("Guarantee: at least" in done.stderr for done in said)
    assert re.search(rf"held_out_acted +{len(held & buyers)}\n", said[-1].stdout)
    assert "The invitations raised the rate" in said[-1].stdout
