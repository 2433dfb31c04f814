"""Settings: from arguments, then the environment, then ./swaygraph.toml."""

import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, PositiveInt, SecretStr, ValidationError, model_validator
from pydantic_core import ErrorDetails
from pydantic_settings import (
    BaseSettings,
    InitSettingsSource,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
)

from swaygraph.errors import InputError
from swaygraph.schema.attachment import Attachment, Name
from swaygraph.schema.interpretation import ActionKinds, Attributes, DerivedTies, Interpretation
from swaygraph.schema.layout import InHome
from swaygraph.schema.mapping import GraphMapping
from swaygraph.schema.sources import Sources
from swaygraph.utils.text import decoded

Folder = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]
Size = Annotated[str, Field(pattern=r"^\d+[mg]$")]


def _device(name: str) -> str:
    if not re.fullmatch(r"auto|cpu|mps|cuda(:\d+)?", name):
        raise ValueError("should be auto, cpu, cuda, mps, or a numbered GPU like cuda:1")
    return name


def ray_place(text: str) -> str:
    if not re.fullmatch(r"off|local|auto|[^\s/]+:\d+", text):
        raise InputError(f"Ray can be off, local, auto or a head's HOST:PORT, but not {text!r}.")
    return text


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="SWAYGRAPH_",
        env_ignore_empty=True,
        hide_input_in_errors=True,
    )

    home: Folder = Path(".swaygraph")
    model: str = "sway"
    horizon: str = "30d"
    device: Annotated[str, AfterValidator(_device)] = "auto"
    model_settings: dict[str, dict[str, Any]] = Field(default_factory=dict)
    ray: Annotated[str, AfterValidator(ray_place)] = "off"

    stale_after: str = "3d"
    keep_runs: PositiveInt = 5
    track_record: bool = True
    cron: str = "0 3 * * *"
    timezone: str | None = None
    inbox: Folder | None = None
    sources: Sources = Field(default_factory=dict)
    database_url: SecretStr | None = None

    values: dict[str, Any] = Field(default_factory=dict)
    nightly_values: bool = False

    # An alias spares these the SWAYGRAPH_ prefix: they are the names that Neo4j's own tools use.
    neo4j_uri: str | None = Field(default=None, alias="neo4j_uri")
    neo4j_username: str = Field(default="neo4j", alias="neo4j_username")
    neo4j_password: SecretStr = Field(default=SecretStr(""), alias="neo4j_password")
    neo4j_database: str | None = Field(default=None, alias="neo4j_database")

    actions: ActionKinds | None = None
    attributes: Attributes = Attributes()
    ties: DerivedTies = DerivedTies()

    attach: Attachment | None = None
    names: dict[str, Name] = Field(default_factory=dict)
    erasure_key: Annotated[SecretStr, Field(min_length=32)] | None = None

    cache: Folder | None = None
    maven_mirror: str | None = None
    snap_mirror: str | None = None
    heap: Size | None = None
    page_cache: Size | None = None

    @property
    def mapping(self) -> GraphMapping:
        """Where swaygraph.toml is present, a section that it lacks is turned off."""
        given = {name: getattr(self, name) for name in Interpretation.model_fields}
        is_said = given.keys() & self.model_fields_set or Path("swaygraph.toml").exists()
        interpretation = Interpretation(**given) if is_said else None
        return GraphMapping(attach=self.attach, names=self.names, interpretation=interpretation)

    @property
    def inbox_folder(self) -> Path:
        return self.inbox or self.home / InHome.INBOX

    @property
    def restore_mark(self) -> Path:
        """It exists while the private database may lack opt-outs and erasures of the home's."""
        return self.home / InHome.RESTORE_MARK

    def graph_folder(self, graph_id: str) -> Path:
        return self.home / InHome.GRAPHS / graph_id

    @model_validator(mode="after")
    def _mapping_is_sound(self) -> Self:
        _ = self.mapping
        return self

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return init_settings, env_settings, InitSettingsSource(settings_cls, _in_file())


def _in_file() -> dict[str, Any]:
    path = Path("swaygraph.toml")
    try:
        return tomllib.loads(decoded(path.read_bytes())) if path.is_file() else {}
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None


def read_settings(**given: Any) -> Settings:
    """A None in `given` means "not given"."""
    try:
        return Settings(**{name: value for name, value in given.items() if value is not None})
    except ValidationError as error:
        raise InputError(f"Bad setting: {describe(error)}") from None


def describe(error: ValidationError) -> str:
    def said(problem: ErrorDetails) -> str:
        unknown = problem["type"] == "extra_forbidden"
        cause = "no such setting" if unknown else problem["msg"].removeprefix("Value error, ")
        return ": ".join(filter(None, [".".join(map(str, problem["loc"])), cause]))

    return "; ".join(map(said, error.errors()))
