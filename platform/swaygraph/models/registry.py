"""Models by name."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, Self

from pydantic import ValidationError

from swaygraph.errors import InputError
from swaygraph.models.base import Model
from swaygraph.settings import describe
from swaygraph.snapshot import Snapshot

# Named by text, so that torch is imported only when a model needs it.
MODELS = {
    "sway": "sway.model.Sway",
    "g-sidl": "sidl.variants.GlobalSidl",
    "l-sidl": "sidl.variants.LocalSidl",
    "ic-sidl": "sidl.variants.IsolatedSidl",
    "cc-sidl": "sidl.variants.CollapsedSidl",
    "ifc-sidl": "sidl.variants.InterFriendshipSidl",
    "lt": "classic.threshold.Threshold",
    "ic-em": "classic.ic_em.IndependentCascade",
    "path": "cascades.path.PathModel",
    "cox": "cascades.cox.Cox",
    "sf": "cascades.factorization.SurvivalFactorization",
    "friend-count": "baselines.FriendCount",
    "popularity": "baselines.Popularity",
    "recommender": "recommender.Recommender",
}
COUNTERS = ("friend-count", "popularity")  # the baselines that can follow any protocol
BASELINES = (*COUNTERS, "recommender")


def model_class(name: str) -> type[Model[Any]]:
    if name not in MODELS:
        raise InputError(f"There is no model {name!r}. The models are: {', '.join(MODELS)}.")
    module, _, attribute = MODELS[name].rpartition(".")
    found: type[Model[Any]] = getattr(import_module(f"swaygraph.models.{module}"), attribute)
    return found


@dataclass(frozen=True)
class Recipe:
    """All that it takes to make the same model again. `settings` is complete and checked.

    `device` only says where to do the work, and is never saved.
    """

    name: str
    settings: dict[str, Any]
    seed: int = 0
    device: str = field(default="cpu", compare=False)

    @classmethod
    def of(
        cls,
        name: str,
        settings: Mapping[str, Any] | None = None,
        preset: str | None = None,
        seed: int = 0,
        device: str = "cpu",
    ) -> Self:
        kind = model_class(name)
        if preset and preset not in kind.presets:
            raise InputError(f"{name} has no preset {preset!r}.")
        require_seed(seed)
        try:
            config = kind.config_type(**{**kind.presets.get(preset or "", {}), **(settings or {})})
        except ValidationError as error:
            known = ", ".join(kind.config_type.model_fields) or "no settings"
            raise InputError(f"{name}: {describe(error)}. It takes {known}.") from None
        return cls(name, config.model_dump(mode="json"), seed, device)

    def __post_init__(self) -> None:
        """Refuse a device that cannot be used now, before any long work."""
        if self.device not in ("auto", "cpu") and model_class(self.name).neural:
            from swaygraph.models.devices import find_device

            find_device(self.device)

    def build(self) -> Model[Any]:
        kind = model_class(self.name)
        return kind(kind.config_type(**self.settings), self.seed, self.device)

    def fit(self, snapshot: Snapshot, horizon: int) -> Model[Any]:
        model = self.build()
        model.fit(snapshot, horizon)
        return model


def require_seed(seed: int) -> None:
    if not 0 <= seed < 2**32:
        raise InputError(f"The seed must be from 0 to {2**32 - 1}.")
