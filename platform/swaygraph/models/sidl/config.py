"""SIDL's settings."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, PositiveFloat, PositiveInt

from swaygraph.models.base import Config


def _split(value: object) -> object:
    return value.split("-") if isinstance(value, str) else value


# On the command line: --set layers=128-64-32
Widths = Annotated[tuple[PositiveInt, ...], BeforeValidator(_split), Field(min_length=1)]


class SidlConfig(Config):
    layers: Widths = (64, 32, 16)
    activation: Literal["relu", "sigmoid"] = "relu"
    optimizer: Literal["adam", "rmsprop"] = "adam"
    learning_rate: PositiveFloat = 0.003
    batch_size: PositiveInt = 128
    epochs: PositiveInt = 4
    dropout: float = Field(default=0.1, ge=0, lt=1)
