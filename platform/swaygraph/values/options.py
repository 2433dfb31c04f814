"""The settings of the `values` commands."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from swaygraph.errors import InputError
from swaygraph.settings import Folder, describe

DEFAULT_MODEL = "bounded-confidence"
# Each has a head in heads/.
Encoder = Literal[
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "sentence-transformers/all-MiniLM-L6-v2",
]


class ValuesOptions(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    source: Literal["auto", "scores", "posts"] = "auto"
    period: str = Field(default="auto", pattern=r"^(auto|waves|[1-9]\d{0,2}[mwd])$")
    contacts: int = Field(default=5, ge=1, le=150)
    seed: int = Field(default=0, ge=0, lt=2**31)

    # These concern only posts.
    encoder: Encoder = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    encoder_folder: Folder | None = None
    min_posts: int = Field(default=25, ge=1, le=1_000_000)
    max_posts: int = Field(default=100, ge=1, le=1_000_000)

    # These concern only the paper's regressors.
    mu: float = Field(default=0.4, gt=0, le=1)
    particles: int = Field(default=10, ge=2, le=10_000)
    generations: int = Field(default=15, ge=2, le=10_000)
    cv_folds: int = Field(default=10, ge=2, le=20_000)
    cv_repeats: int = Field(default=1, ge=1, le=1_000)
    sample: int = Field(default=400, ge=50, le=20_000)

    @model_validator(mode="after")
    def _posts_can_suffice(self) -> Self:
        if self.max_posts < self.min_posts:
            raise ValueError(f"max_posts should be at least min_posts, which is {self.min_posts}")
        return self

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        try:
            return cls(**given)
        except ValidationError as error:
            known = ", ".join(cls.model_fields)
            raise InputError(f"values: {describe(error)}. It takes {known}.") from None
