"""What the input means: `[actions]`, `[attributes]` and `[ties]` in swaygraph.toml."""

from collections import Counter
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, model_validator

from swaygraph.schema.attachment import Name, Section, Words, listed
from swaygraph.schema.tables import NODE_TABLES, TABLES, Role

Evidence = Literal["interactions", "co-attendance"]


class ActionKinds(Section):
    counts: Words
    undoes: Words = ()
    signals: Words = ()
    ignore: Words = ()

    @model_validator(mode="after")
    def _one_meaning_each(self) -> Self:
        if not self.counts:
            raise ValueError("counts needs at least one kind")
        for kind, count in Counter(kind for _, kinds in self for kind in kinds).items():
            if count > 1:
                raise ValueError(f"{kind!r} is given twice")
        return self

    def meanings(self) -> dict[str, str]:
        """The list that each kind is in. An action with no kind counts, unless "" is listed."""
        return {"": "counts"} | {kind: meaning for meaning, kinds in self for kind in kinds}

    def answers(self) -> list[str]:
        """The kinds after which a user has done an item, or declined it."""
        return [kind for kind, its in self.meanings().items() if its in ("counts", "undoes")]


class Attributes(Section):
    users: Annotated[tuple[Name, ...], BeforeValidator(listed)] = ()
    items: Annotated[tuple[Name, ...], BeforeValidator(listed)] = ()

    @model_validator(mode="after")
    def _names_are_free(self) -> Self:
        for role in NODE_TABLES:
            table, seen = TABLES[role], set[str]()
            ours = {name.lower() for name in ("id", *table.columns, *table.properties().values())}
            for name in self.of(role):
                if name.lower() in ours:
                    raise ValueError(f"{role} already have {name!r}, so it cannot be an attribute")
                if name.lower() in seen:
                    raise ValueError(f"{name!r} is given twice")
                seen.add(name.lower())
        return self

    def of(self, role: Role) -> tuple[str, ...]:
        return self.users if role == "users" else self.items


class DerivedTies(Section):
    derive: Annotated[tuple[Evidence, ...], BeforeValidator(listed)] = ()


class Interpretation(Section):
    """It is applied whenever the graph is read. Only a new attribute has to be loaded first."""

    actions: ActionKinds | None = None
    attributes: Attributes = Attributes()
    ties: DerivedTies = DerivedTies()

    @property
    def counts(self) -> list[str]:
        return sorted(self.actions.counts) if self.actions else []
