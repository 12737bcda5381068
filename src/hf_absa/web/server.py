"""The model server's routes, and the OpenAPI schema that describes them."""

from collections.abc import Callable
from importlib.metadata import version

from fastapi import FastAPI, HTTPException, Request, Security
from fastapi.responses import JSONResponse
from fastapi.security import HTTPBearer
from pydantic import BaseModel, Field

from hf_absa.inference.decoding import Findings
from hf_absa.tables.damage import MAX_CHARACTERS
from hf_absa.web.server_batching import Batcher, FullError, ModelError
from hf_absa.web.server_requests import MAX_BYTES, MAX_TEXTS, Inputs, check_key, read_inputs

_REFUSALS = {
    401: "The server has a key, and the request lacks it.",
    408: "The body did not arrive in time.",
    413: f"Over {MAX_BYTES:,} bytes or {MAX_TEXTS:,} texts, or a text of over {MAX_CHARACTERS:,} characters.",
    422: "The body is not the JSON that is expected.",
    429: "The server is full. Try again after the seconds in the Retry-After header.",
    500: "The model failed on this request.",
}


class Finding(BaseModel):
    """An aspect that a text speaks of, and its writer's feeling about it."""

    aspect: str | None = Field(description="Null if the model gives only polarities.")
    polarity: str | None = Field(description="Null if the model gives only aspects.")
    score: float = Field(description="The probability of this aspect with this polarity.")


class Refusal(BaseModel):
    detail: str


def create_app(model: Callable[[list[str]], list[Findings]], api_key: str | None = None) -> FastAPI:
    """Return the application for a model that `load` opened. With `api_key`, `/predict` requires that key."""
    batcher = Batcher(model)
    app = FastAPI(title="hf-absa", version=version("hf-absa"), redoc_url=None, lifespan=lambda _: batcher.running())
    # The route reads its own body, to check the key and the size first, so the schema has to be told of both.
    body = {"required": True, "content": {"application/json": {"schema": Inputs.model_json_schema()}}}

    @app.post(
        "/predict",
        response_model=list[Finding] | list[list[Finding]],
        responses={status: {"model": Refusal, "description": text} for status, text in _REFUSALS.items()},
        dependencies=[Security(HTTPBearer(auto_error=False))] if api_key else [],
        openapi_extra={"requestBody": body},
    )
    async def predict(request: Request) -> JSONResponse:
        """Return a text's findings, or a list of findings for each of several texts."""
        if api_key:
            await check_key(request, api_key)
        inputs = await read_inputs(request)
        try:
            return JSONResponse((await batcher([inputs]))[0] if isinstance(inputs, str) else await batcher(inputs))
        except FullError:
            raise HTTPException(429, _REFUSALS[429], {"Retry-After": "1"}) from None
        except ModelError:
            raise HTTPException(500, _REFUSALS[500]) from None

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Answer once the model is loaded, even while it is busy. This needs no key."""
        return {"status": "ok"}

    return app
