"""The settings of the `values` commands."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from swaygraph.errors import InputError
from swaygraph.settings import describe

DEFAULT_MODEL = "bounded-confidence"


class ValuesOptions(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    source: Literal["auto", "scores", "posts"] = "auto"
    period: str = Field(default="auto", pattern=r"^(auto|waves|[1-9]\d{0,2}[mwd])$")
    contacts: int = Field(default=5, ge=1, le=150)
    language: Literal["bg", "de", "el", "en", "fr", "it", "nl"] = "en"
    min_words: int = Field(default=25, ge=1, le=1_000_000)
    seed: int = Field(default=0, ge=0, lt=2**31)

    # These concern only the paper's regressors.
    mu: float = Field(default=0.4, gt=0, le=1)
    particles: int = Field(default=10, ge=2, le=10_000)
    generations: int = Field(default=15, ge=2, le=10_000)
    cv_folds: int = Field(default=10, ge=2, le=20_000)
    cv_repeats: int = Field(default=1, ge=1, le=1_000)
    sample: int = Field(default=400, ge=50, le=20_000)

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        try:
            return cls(**given)
        except ValidationError as error:
            known = ", ".join(cls.model_fields)
            raise InputError(f"values: {describe(error)}. It takes {known}.") from None
