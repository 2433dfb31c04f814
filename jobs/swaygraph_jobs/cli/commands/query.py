import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from swaygraph.errors import InputError
from swaygraph_jobs.cli.app import (
    Format,
    FormatOption,
    app,
    chosen_home,
    open_workspace,
    parse_assignments,
)
from swaygraph_jobs.cli.printing import print_cells


@app.command()
def query(
    words: Annotated[list[str] | None, typer.Argument(metavar="NAME [KEY=VALUE]...")] = None,
    cypher: Annotated[str | None, typer.Option(help="Your own read-only Cypher.")] = None,
    form: FormatOption = Format.table,
    show: Annotated[
        bool, typer.Option("--show", help="Print its Cypher instead, to paste into Neo4j Browser.")
    ] = False,
) -> None:
    """Ask a named query. With no name, list them."""
    if show and (cypher is not None or not words):
        raise InputError("--show needs a named query, as in `query influencers user=ada --show`.")
    # The Neo4j driver imports these if it can, to accept their values. Ours are only words, and
    # those imports would take longer than all else that this command does.
    with _hidden("numpy", "pandas", "pyarrow"):
        from swaygraph.store.read.queries import ask, ask_cypher, listing
        from swaygraph.store.read.scenes import to_paste
        from swaygraph.workspace.home import Home

    graph = Home(chosen_home())
    if graph.settings.restore_mark.exists():  # it takes a workspace to finish that
        graph = open_workspace()
    with graph:
        if show and words:
            typer.echo(to_paste(graph.connection, words[0], parse_assignments(words[1:])))
            return
        if cypher is not None:
            answer = ask_cypher(graph.connection, cypher, parse_assignments(words))
        elif words:
            answer = ask(graph.connection, words[0], parse_assignments(words[1:]))
        else:
            answer = listing()
    print_cells(*answer, form)


@contextmanager
def _hidden(*packages: str) -> Iterator[None]:
    """Inside the block, packages that are not yet imported seem not to be installed."""
    unused = dict.fromkeys(set(packages) - sys.modules.keys())
    sys.modules.update(unused)  # type: ignore[arg-type]  # None makes `import` fail, by design
    try:
        yield
    finally:
        for package in unused:
            del sys.modules[package]
