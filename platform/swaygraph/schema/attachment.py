"""Where a graph that the user already has keeps our input: `[attach]` in swaygraph.toml."""

from collections import Counter
from typing import Annotated, Any, Literal, NamedTuple, Self, cast

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    field_validator,
    model_validator,
)

from swaygraph.schema.tables import STORED_AS, TABLES
from swaygraph.times import is_time_zone

# What swaygraph reads: loaded under these names, or mapped from an attached graph.
INPUT_LABELS = ("User", "Item", "Event", "Venue", "Post", "Score")
INPUT_TYPES = ("FRIEND", "FOLLOWS", "ACTED_ON", "DECLINED", "INTERACTED", "WROTE", "SCORED")

Form = Literal["id", "text", "tags", "time", "number", "point", "place", "flag", "status"]


def _usable(name: str) -> str:
    # Cypher decodes \uXXXX before it parses, so a backslash could smuggle in a backtick.
    if not name or "\\" in name or "\0" in name:
        raise ValueError(f"{name!r} cannot be used as a name in the graph")
    return name


def listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _spelled(values: Any) -> list[str]:
    return [str(value).strip().lower() for value in listed(values)]


Name = Annotated[str, AfterValidator(_usable)]
Types = Annotated[tuple[Name, ...], BeforeValidator(listed)]
Words = Annotated[tuple[str, ...], BeforeValidator(_spelled)]


class StoredProperty(NamedTuple):
    """Where one of our properties is in their graph. A `place` takes two of their properties."""

    setting: str
    form: Form
    names: tuple[str, ...]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class _Nodes(Section):
    label: Name
    id: Name = "id"
    name: Name | None = None
    location: Name | None = None
    latitude: Name | None = None
    longitude: Name | None = None

    @model_validator(mode="after")
    def _one_place(self) -> Self:
        if bool(self.latitude) != bool(self.longitude) or (self.latitude and self.location):
            raise ValueError("give either location, or both latitude and longitude")
        return self


class UsersSection(_Nodes):
    contactable: Name | None = None


class ItemsSection(_Nodes):
    kind: Name | None = None
    category: Name | None = None
    tags: Name | None = None
    opens_at: Name | None = None
    starts_at: Name | None = None
    closes_at: Name | None = None
    price: Name | None = None
    capacity: Name | None = None


class _Relationships(Section):
    type: Annotated[Types, Field(min_length=1)]
    reversed: bool = False


class TiesSection(_Relationships):
    since: Name | None = None
    until: Name | None = None


class ActionsSection(_Relationships):
    declined_type: Types = ()
    time: Name | None = None
    status: Name | None = None
    kind: Name | None = None
    amount: Name | None = None
    yes: Words = ()
    no: Words = ()
    ignore: Words = ()

    @model_validator(mode="after")
    def _one_meaning_each(self) -> Self:
        if (self.yes or self.no or self.ignore) and not self.status:
            raise ValueError("yes, no and ignore are values of a status, so give status too")
        for given in ([*self.yes, *self.no, *self.ignore], [*self.type, *self.declined_type]):
            for word, count in Counter(given).items():
                if count > 1:
                    raise ValueError(f"{word!r} is given twice")
        return self


class InteractionsSection(_Relationships):
    time: Name
    kind: Name | None = None
    item: Name | None = None


class PostsSection(_Relationships):
    label: Name
    time: Name
    text: Name


class ScoresSection(_Relationships):
    label: Name
    time: Name
    dimension: Name
    score: Name


class Attachment(Section):
    """A graph that the user already has. What is not named here is never read."""

    users: UsersSection
    items: ItemsSection | None = None
    friends: TiesSection | None = None
    follows: TiesSection | None = None
    actions: ActionsSection | None = None
    interactions: InteractionsSection | None = None
    posts: PostsSection | None = None
    scores: ScoresSection | None = None
    timezone: str = "UTC"
    epoch: Literal["seconds", "milliseconds"] | None = None
    time_format: Literal["day-first", "month-first"] | None = None

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, zone: str) -> str:
        if zone != "UTC" and not is_time_zone(zone):
            raise ValueError(f"{zone!r} is not a time zone. Write it like Europe/Rome")
        return zone

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.actions and not self.items:
            raise ValueError("actions need [attach.items]")
        if any(section and section.reversed for section in (self.friends, self.interactions)):
            raise ValueError("friends and interactions cannot be reversed")
        if self.friends and self.follows and {*self.friends.type} & {*self.follows.type}:
            raise ValueError("friends and follows cannot share a type")
        return self

    def relationships(self) -> dict[str, _Relationships]:
        """The section behind each of our types."""
        sections = (self.friends, self.follows, self.actions, self.actions, self.interactions)
        given = zip(INPUT_TYPES, (*sections, self.posts, self.scores), strict=True)
        return {ours: section for ours, section in given if section}

    def kinds(self) -> dict[str, tuple[str, ...]]:
        """Their labels or types for each of ours that is mapped."""
        nodes = {"User": self.users, "Item": self.items, "Post": self.posts, "Score": self.scores}
        kinds: dict[str, tuple[str, ...]] = {k: (v.label,) for k, v in nodes.items() if v}
        kinds |= {ours: section.type for ours, section in self.relationships().items()}
        if actions := self.actions:
            kinds["DECLINED"] = actions.declined_type + (actions.type if actions.status else ())
        return {ours: theirs for ours, theirs in kinds.items() if theirs}

    def properties(self) -> dict[str, StoredProperty]:
        """By our names, like "User.id"."""
        found: dict[str, StoredProperty] = {}
        for title, table in TABLES.items():
            given = section.model_dump() if (section := getattr(self, title)) else {}
            names = {"id": "id", "location": "location"} | table.properties()
            forms = table.columns | {"id": "id", "item": "id", "location": "point"}
            stored = {
                ours: StoredProperty(f"attach.{title}.{key}", cast(Form, forms[key]), (given[key],))
                for key, ours in names.items()
                if given.get(key)
            }
            if given.get("latitude"):
                pair = given["latitude"], given["longitude"]
                stored["location"] = StoredProperty(f"attach.{title}.latitude", "place", pair)
            found |= {
                f"{kind}.{ours}": stored[ours] for kind in STORED_AS[title] for ours in stored
            }
        return found
