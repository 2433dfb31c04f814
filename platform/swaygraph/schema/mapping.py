"""What things are called in the user's graph: `[names]` in swaygraph.toml, beside `[attach]`."""

from typing import Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from swaygraph.schema.attachment import INPUT_LABELS, INPUT_TYPES, Attachment, Name
from swaygraph.schema.interpretation import Interpretation
from swaygraph.schema.tables import TABLES

# All that swaygraph writes, apart from loaded data and the (:Swaygraph) node that lists these.
LASTING_LABELS = ("Lease", "Exclusion", "Erased")
RESULT_LABELS = ("Run", "Community", "ValueProfile")
RESULT_TYPES = ("INFLUENCES", "LIKELY_TO", "MEMBER_OF", "HAS_VALUES", "PULLS")
RESULT_PROPERTIES = ("community", "influence", "susceptibility")
OUR_NAMES = (*LASTING_LABELS, *RESULT_LABELS, *RESULT_TYPES, *RESULT_PROPERTIES)


class GraphMapping(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    attach: Attachment | None = None
    names: dict[str, Name] = Field(default_factory=dict)
    interpretation: Interpretation | None = None

    @model_validator(mode="after")
    def _names_are_free(self) -> Self:
        if unknown := self.names.keys() - set(OUR_NAMES):
            raise ValueError(f"[names] has no {min(unknown)}. It takes {', '.join(OUR_NAMES)}")
        theirs = {*INPUT_LABELS, *INPUT_TYPES, "id", *TABLES["users"].properties().values()}
        if self.attach:
            theirs = {name for names in self.attach.kinds().values() for name in names}
            for ours, stored in self.attach.properties().items():
                theirs.update(stored.names if ours.startswith("User.") else ())
        theirs.add("Swaygraph")
        if self.interpretation:
            theirs.update(*dict(self.interpretation.attributes).values())
        for ours in OUR_NAMES:
            if self.name(ours) in theirs:
                raise ValueError(self.taken(ours))
            theirs.add(self.name(ours))
        return self

    def or_else(self, remembered: "GraphMapping") -> "GraphMapping":
        """This mapping, with the graph's own for each part of which it says nothing."""
        named = self if self.attach or self.names else remembered
        interpretation = self.interpretation or remembered.interpretation
        return named.model_copy(update={"interpretation": interpretation})

    def name(self, ours: str) -> str:
        return self.names.get(ours, ours)

    def taken(self, ours: str) -> str:
        prefix = "SWAY_" if ours.isupper() else "sway_" if ours.islower() else "Sway"
        return (
            f"The name {self.name(ours)} is taken. Rename swaygraph's under [names] in "
            f'swaygraph.toml: {ours} = "{prefix}{ours}"'
        )

    def footprint(self, lasting_only: bool = False) -> dict[str, object]:
        """The settings that cannot change while the graph holds what was written under them."""
        names = LASTING_LABELS if lasting_only else OUR_NAMES
        fixed: dict[str, object] = {f"names.{ours}": self.name(ours) for ours in names}
        if not lasting_only:
            fixed["attach.users.label"] = self.attach and self.attach.users.label
            fixed["attach.users.id"] = self.attach and self.attach.users.id
        return fixed
