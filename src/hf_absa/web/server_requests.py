"""What a request to the model server may hold, and reading one within those limits."""

import asyncio
from contextlib import suppress
from hmac import compare_digest
from typing import Annotated

from fastapi import HTTPException, Request
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from starlette.requests import ClientDisconnect

from hf_absa.tables.damage import MAX_CHARACTERS

MAX_BYTES, MAX_TEXTS = 2_000_000, 1000
_UPLOAD_SECONDS, _DISCARD_SECONDS = 30, 1
_EXPECTED = 'The body must be JSON such as {"inputs": "a text"} or {"inputs": ["a text", "another"]}'

# `read_inputs` enforces these two limits itself, to answer 413 and name the text.
_Text = Annotated[str, Field(json_schema_extra={"maxLength": MAX_CHARACTERS})]
_Texts = Annotated[list[_Text], Field(json_schema_extra={"maxItems": MAX_TEXTS})]


class Inputs(BaseModel):
    """One text, or a list of texts."""

    model_config = ConfigDict(extra="forbid")

    inputs: _Text | _Texts = Field(examples=["Good food, but too expensive."])


async def check_key(request: Request, api_key: str) -> None:
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not compare_digest(given.strip().encode(), api_key.encode()):
        message = "Send the server's key in the header 'Authorization: Bearer KEY'."
        await _discard_body(request)
        raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})


async def read_inputs(request: Request) -> str | list[str]:
    """Return the request's text or texts. A refusal never quotes them."""
    try:
        inputs = Inputs.model_validate_json(await _read_body(request)).inputs
    except ValidationError as error:
        first = error.errors()[0]
        causes = {"json_invalid": first["msg"], "extra_forbidden": "It may have no other field"}
        cause = causes.get(first["type"], "`inputs` must be a string or a list of strings")
        raise HTTPException(422, f"{_EXPECTED}. {cause}.") from None
    texts = [inputs] if isinstance(inputs, str) else inputs
    if len(texts) > MAX_TEXTS:
        raise HTTPException(413, f"The request has {len(texts):,} texts, and the limit is {MAX_TEXTS:,}.")
    for number, text in enumerate(texts, 1):
        if len(text) > MAX_CHARACTERS:
            message = f"Text {number} has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}."
            raise HTTPException(413, message)
    return inputs


async def _read_body(request: Request) -> bytes:
    body = bytearray()
    try:
        if int(request.headers.get("content-length", 0)) <= MAX_BYTES:
            async with asyncio.timeout(_UPLOAD_SECONDS):
                async for chunk in request.stream():
                    body += chunk
                    if len(body) > MAX_BYTES:
                        break
                else:
                    return bytes(body)
    except (TimeoutError, ClientDisconnect):
        raise HTTPException(408, f"The body did not arrive within {_UPLOAD_SECONDS} seconds.") from None
    await _discard_body(request)
    raise HTTPException(413, f"The body is over the limit of {MAX_BYTES:,} bytes.")


async def _discard_body(request: Request) -> None:
    """Without this, a client that is still sending would see a broken connection in place of the refusal."""
    with suppress(TimeoutError):
        async with asyncio.timeout(_DISCARD_SECONDS):
            while (await request.receive()).get("more_body"):
                pass
