"""What things are called in the user's graph: `[names]` in swaygraph.toml, beside `[attach]`."""

from collections.abc import Collection
from itertools import chain
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, ValidationInfo, model_validator

from swaygraph.schema.attachment import INPUT_LABELS, INPUT_TYPES, Attachment, Name
from swaygraph.schema.interpretation import Interpretation
from swaygraph.schema.tables import STORED_AS, TABLES, Role

# All that swaygraph writes, apart from loaded data and the (:Swaygraph) node that lists these.
LASTING_LABELS = ("Lease", "Exclusion", "Erased")
RESULT_LABELS = ("Run", "Community", "ValueProfile")
RESULT_TYPES = ("INFLUENCES", "LIKELY_TO", "MEMBER_OF", "HAS_VALUES", "PULLS")
TURNOUT = ("expected", "expectedLow", "expectedHigh")
# Each is a column, of the same name, in a run's table of users or of items.
RESULT_PROPERTIES = {
    "User": ("community", "influence", "susceptibility", "brought", "networkValue"),
    "Item": (*TURNOUT, "wordOfMouth"),
}
OUR_PROPERTIES = tuple(chain(*RESULT_PROPERTIES.values()))
OUR_NAMES = (*LASTING_LABELS, *RESULT_LABELS, *RESULT_TYPES, *OUR_PROPERTIES)


class GraphMapping(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    attach: Attachment | None = None
    names: dict[str, Name] = Field(default_factory=dict)
    interpretation: Interpretation | None = None

    @model_validator(mode="after")
    def _names_are_free(self, info: ValidationInfo) -> Self:
        """The context, if any, lists the only properties that this mapping was used to write."""
        if unknown := self.names.keys() - set(OUR_NAMES):
            raise ValueError(f"[names] has no {min(unknown)}. It takes {', '.join(OUR_NAMES)}")
        used = {"Swaygraph"}
        if self.interpretation:
            used.update(*dict(self.interpretation.attributes).values())
        for ours in _names_with(self.properties() if info.context is None else info.context):
            theirs = self._input_names("items" if ours in RESULT_PROPERTIES["Item"] else "users")
            if self.name(ours) in used | theirs:
                raise ValueError(self.taken(ours))
            used.add(self.name(ours))
        return self

    def _input_names(self, role: Role) -> set[str]:
        """The input's labels and types, and the properties of its users or its items."""
        if not self.attach:
            return {*INPUT_LABELS, *INPUT_TYPES, "id", *TABLES[role].properties().values()}
        owner, stored = f"{STORED_AS[role][0]}.", self.attach.properties()
        properties = (stored[ours].names for ours in stored if ours.startswith(owner))
        return {*chain(*self.attach.kinds().values(), *properties)}

    def properties(self) -> dict[str, str]:
        """Our properties that the graph has nodes for, each with the label of those."""
        labels = self.attach.kinds() if self.attach else RESULT_PROPERTIES
        return {ours: label for label in labels for ours in RESULT_PROPERTIES.get(label, ())}

    def or_else(self, remembered: "GraphMapping") -> "GraphMapping":
        """This mapping, with the graph's own for each part of which it says nothing."""
        named = self if self.attach or self.names else remembered
        interpretation = self.interpretation or remembered.interpretation
        return named.model_copy(update={"interpretation": interpretation})

    def name(self, ours: str) -> str:
        return self.names.get(ours, ours)

    def taken(self, ours: str) -> str:
        prefix = "SWAY_" if ours.isupper() else "sway_" if ours[0].islower() else "Sway"
        return (
            f"The name {self.name(ours)} is taken. Rename swaygraph's under [names] in "
            f'swaygraph.toml: {ours} = "{prefix}{ours}"'
        )

    def footprint(
        self, properties: Collection[str] = (), lasting_only: bool = False
    ) -> dict[str, object]:
        """The settings that cannot change while the graph holds what was written under them."""
        names = LASTING_LABELS if lasting_only else _names_with(properties)
        fixed: dict[str, object] = {f"names.{ours}": self.name(ours) for ours in names}
        if not lasting_only:
            fixed["attach.users.label"] = self.attach and self.attach.users.label
            fixed["attach.users.id"] = self.attach and self.attach.users.id
        if any(ours in properties for ours in RESULT_PROPERTIES["Item"]):
            items = self.attach and self.attach.items
            fixed["attach.items.label"] = items and items.label
        return fixed


def _names_with(properties: Collection[str]) -> list[str]:
    return [ours for ours in OUR_NAMES if ours in properties or ours not in OUR_PROPERTIES]
