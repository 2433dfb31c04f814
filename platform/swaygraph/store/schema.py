"""The names of labels, relationship types and properties in the user's graph."""

import re
from collections.abc import Mapping

import swaygraph_cypher
from swaygraph.errors import InputError

_COMMENT = re.compile(r"^\s*//.*\n", re.MULTILINE)
_BINDING = re.compile(r"[(\[](\w+):([A-Z][\w|]*)")
_NAME = re.compile(
    r"(?P<kind>(?<=[:|])[A-Z]\w*)(?P<map> \{[^{}]*(?:\{[^{}]*\}[^{}]*)*\})?"
    r"|(?<![\w.$])(?P<variable>\w+)\.(?P<property>\w+)"
)
_MAP_KEY = re.compile(r"\{(?<!^ \{)[^{}]*\}|(\w+)(?=: )")


def escape(name: str) -> str:
    """The only way that a name gets into a query."""
    # Cypher decodes \uXXXX before it parses, so a backslash could smuggle in a backtick.
    if not name or "\\" in name or "\0" in name:
        raise InputError(f"{name!r} cannot be used as a name in the graph.")
    return "`" + name.replace("`", "``") + "`"


class Schema:
    """Rewrites the .cypher files for a graph with other names.

    `names` maps ours to theirs, as in {"User": "Person", "User.id": "personId"}. A query must give
    each variable its label or type once, so that its properties can be told apart.
    """

    def __init__(self, names: Mapping[str, str] | None = None) -> None:
        self._theirs = dict(names or {})
        self._names = {ours: escape(theirs) for ours, theirs in self._theirs.items()}
        self._queries: dict[str, str] = {}

    def query(self, name: str) -> str:
        if name not in self._queries:
            self._queries[name] = self.rewrite(swaygraph_cypher.text(name))
        return self._queries[name]

    def name(self, ours: str) -> str:
        """Their name for "User" or "User.id", unescaped, for tools that build their own Cypher."""
        return self._theirs.get(ours, ours.rpartition(".")[2])

    def rewrite(self, text: str) -> str:
        """Cypher with our names, as Cypher with theirs."""
        text = _COMMENT.sub("", text)
        kinds = dict(_BINDING.findall(text))

        def rename(match: re.Match[str]) -> str:
            if kind := match["kind"]:
                inline = _MAP_KEY.sub(
                    lambda key: self._property(kind, key[1]) if key[1] else key[0],
                    _NAME.sub(rename, match["map"] or ""),
                )
                return self._names.get(kind, kind) + inline
            variable = match["variable"]
            return f"{variable}.{self._property(kinds.get(variable, ''), match['property'])}"

        return _NAME.sub(rename, text)

    def _property(self, kinds: str, name: str) -> str:
        names = {self._names.get(f"{kind}.{name}", name) for kind in kinds.split("|")}
        if len(names) > 1:
            raise InputError(f"{kinds.replace('|', ' and ')} need the same name for `{name}`.")
        return names.pop()
