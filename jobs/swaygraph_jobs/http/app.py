"""The routes. Ids travel in bodies and never in addresses, which proxies would log."""

import logging
import secrets
import traceback
from collections.abc import Callable
from contextvars import ContextVar
from functools import partial
from importlib.metadata import version
from typing import Annotated, Any, TypeVar

import pandas as pd
from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter, Depends, FastAPI, HTTPException, Response
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from fastapi_offline import FastAPIOffline

from swaygraph import times
from swaygraph.errors import InputError, SwaygraphError
from swaygraph.utils.progress import log
from swaygraph.workspace.predictors import predictor_of
from swaygraph.workspace.workspace import Workspace
from swaygraph_jobs.http import schemas
from swaygraph_jobs.scoring.explain import explain
from swaygraph_jobs.scoring.outlook import turnout
from swaygraph_jobs.scoring.predict import predict, top_items
from swaygraph_jobs.targeting.audience import audience

MAX_BODY_BYTES = 256 * 1024
_THREADS = 8

T = TypeVar("T")

_answering = ContextVar("answering", default=False)


def make_app(workspace: Workspace, token: str) -> FastAPI:
    log.addFilter(_is_no_answer)

    async def require_token(
        given: Annotated[HTTPAuthorizationCredentials, Depends(HTTPBearer())],
    ) -> None:
        if not secrets.compare_digest(given.credentials.encode(), token.encode()):
            raise HTTPException(401, "The token is wrong.", {"WWW-Authenticate": "Bearer"})

    routes = APIRouter(dependencies=[Depends(require_token)])
    # An audience takes seconds, so those queue by themselves and leave room for the rest.
    quick, slow = CapacityLimiter(_THREADS), CapacityLimiter(1)

    async def rows(limiter: CapacityLimiter, job: Callable[..., Any], **given: Any) -> Response:
        def as_json() -> str:
            found: pd.DataFrame = job(workspace, **given)
            return str(found.to_json(orient="records", date_format="iso", double_precision=15))

        text = await to_thread.run_sync(_answer, workspace, as_json, limiter=limiter)
        return Response(text, media_type="application/json")

    @routes.post("/predict", response_model=list[schemas.Forecast])
    async def predict_pairs(asked: schemas.PredictRequest) -> Response:
        """The chance that each user first does each item within the horizon, row for row."""
        pairs = [(pair.user, pair.item) for pair in asked.pairs]
        return await rows(quick, predict, **dict(asked) | {"pairs": pairs})

    @routes.post("/explain", response_model=list[schemas.Cause])
    async def explain_a_pair(asked: schemas.ExplainRequest) -> Response:
        """How much of a forecast comes from the user's own habits, and from each friend."""
        return await rows(quick, explain, **dict(asked))

    @routes.post("/top-items", response_model=list[schemas.Forecast])
    async def top_items_of_a_user(asked: schemas.TopItemsRequest) -> Response:
        """What a user is likeliest to do next."""
        return await rows(quick, top_items, **dict(asked))

    @routes.post("/audience", response_model=list[schemas.Invitee])
    async def audience_of_an_item(asked: schemas.AudienceRequest) -> Response:
        """Those who may be invited to an item, likeliest first, with the friends behind each."""
        return await rows(slow, audience, **dict(asked))

    @routes.post("/turnout", response_model=list[schemas.Turnout])
    async def turnout_of_items(asked: schemas.TurnoutRequest) -> Response:
        """The further adopters of an item, or of every open event, with a 90% interval."""
        return await rows(slow, turnout, **dict(asked))

    @routes.get("/health")
    def health() -> schemas.Health:
        """The run that answers. The status is 503 if none can."""
        predictor = _answer(workspace, partial(predictor_of, workspace))
        run, moments = predictor.run, map(times.to_datetime, (predictor.run.as_of, predictor.as_of))
        return schemas.Health(
            run=run.id, model=run.model, run_as_of=next(moments), as_of=next(moments)
        )

    app = FastAPIOffline(
        title="swaygraph",
        version=version("swaygraph"),
        redoc_url=None,
        max_body_size=MAX_BODY_BYTES,
        telemetry={"tracing": False, "metrics": False, "logs": False},
        swagger_ui_parameters={"validatorUrl": None},
    )
    app.include_router(routes)
    return app


def _answer(workspace: Workspace, work: Callable[[], T]) -> T:
    """The client is told the cause of a failure. The log is not, since that may quote an id."""
    silenced = _answering.set(True)
    try:
        try:
            return work()
        except InputError as error:
            predictor_of(workspace)  # which fails too, if the request is not at fault
            raise HTTPException(400, str(error)) from None
        finally:
            _answering.reset(silenced)
    except HTTPException:
        raise
    except SwaygraphError as error:
        log.error("A request failed with a %s.", type(error).__name__)
        raise HTTPException(503, str(error)) from None
    except Exception as error:
        stack = "".join(traceback.format_tb(error.__traceback__))
        log.error("This %s is a fault in swaygraph.\n%s", type(error).__name__, stack)
        raise HTTPException(500, "This is a fault in swaygraph.") from None


def _is_no_answer(_: logging.LogRecord) -> bool:
    return not _answering.get()
