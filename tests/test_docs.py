import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def test_the_python_page_runs(graph):
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    names = {}
    for example in examples:
        exec(example, names)
    assert names["tensors"]["user"].num_nodes == len(names["chance"]) == 200
    assert names["network"].number_of_edges() == names["answers"]["influences"].num_edges > 0
    assert names["likeliest"] in set(names["town"].items["name"])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [link for link in links if not (page.parent / link).exists()] == []
