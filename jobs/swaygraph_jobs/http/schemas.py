"""What requests and answers hold, from which the OpenAPI page is made."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StrictInt

Id = Annotated[str, Field(min_length=1, max_length=2_000)] | StrictInt


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid")


class _Question(_Request):
    horizon: str | None = Field(None, max_length=20, examples=["30d"])
    as_of: Literal["present", "run"] = "present"


class Pair(_Request):
    user: Id
    item: Id


class PredictRequest(_Question):
    pairs: list[Pair] = Field(min_length=1, max_length=1_000)


class ExplainRequest(_Question, Pair):
    pass


class TopItemsRequest(_Question):
    user: Id
    limit: int = Field(10, ge=1, le=100)


class AudienceRequest(_Question):
    item: Id
    top: int = Field(100, ge=1, le=10_000)


class TurnoutRequest(_Request):
    item: Id | None = Field(None, description="With none, every open event.")
    at_least: int = Field(1, ge=1)
    horizons: list[Annotated[str, Field(max_length=20)]] | None = Field(None, max_length=10)
    as_of: Literal["present", "run"] = "present"


class Forecast(BaseModel):
    user: str
    item: str
    probability: float
    note: str | None = Field(description="Why the chance is 0, or a newcomer's.")
    as_of: datetime


class Cause(BaseModel):
    cause: Literal["own habits", "friend"]
    user: str | None
    acted_at: datetime | None
    contribution: float
    influence: float | None
    together: float | None
    forecast: float
    note: str | None
    as_of: datetime


class Invitee(BaseModel):
    rank: int
    user: str
    name: str | None
    probability: float
    friends: int
    own_habits: float
    friend_1: str | None
    contribution_1: float | None
    friend_2: str | None
    contribution_2: float | None
    friend_3: str | None
    contribution_3: float | None
    as_of: datetime


class Turnout(BaseModel):
    item: str
    expected: float
    low: int
    high: int
    at_least: int
    probability: float
    horizon: str
    until: datetime
    as_of: datetime


class Health(BaseModel):
    run: int
    model: str
    run_as_of: datetime
    as_of: datetime
