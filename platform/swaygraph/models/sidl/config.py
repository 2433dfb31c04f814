"""SIDL's settings."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, PositiveFloat, PositiveInt

from swaygraph.models.base import Config

SMALLEST_COMMUNITY = 20  # smaller ones share a network


def _split(value: object) -> object:
    return value.split("-") if isinstance(value, str) else value


# On the command line: --set layers=128-64-32
Widths = Annotated[tuple[PositiveInt, ...], BeforeValidator(_split), Field(min_length=1)]

# The tower is the one for Foursquare. For Plancast the paper leaves out the first layer.
PAPER = {
    "layers": (256, 128, 64, 32),
    "activation": "sigmoid",
    "optimizer": "rmsprop",
    "learning_rate": 0.001,
    "batch_size": 20,
    "epochs": 25,
    "dropout": 0.1,
    "shared_weights": False,
}


class SidlConfig(Config):
    layers: Widths = (32, 16)
    activation: Literal["relu", "sigmoid"] = "relu"
    optimizer: Literal["adam", "rmsprop"] = "adam"
    learning_rate: PositiveFloat = 0.005
    batch_size: PositiveInt = 128
    epochs: PositiveInt = 4
    dropout: float = Field(default=0.0, ge=0, lt=1)
    shared_weights: bool = True
    cell: Literal["dense", "lstm", "gru"] = "dense"
    steps: PositiveInt = 6


class GlobalConfig(SidlConfig):
    """One network has many samples, and can take them in large batches."""

    batch_size: PositiveInt = 512


class LocalConfig(SidlConfig):
    """One user has few samples, which fill neither a large network nor a large batch."""

    layers: Widths = (16,)
    learning_rate: PositiveFloat = 0.03
    batch_size: PositiveInt = 16
    epochs: PositiveInt = 10


class CollapsedConfig(SidlConfig):
    rule: Literal["any", "majority", "fraction"] = "any"
