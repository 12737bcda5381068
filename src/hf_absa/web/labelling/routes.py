"""What the labelling page's script may ask for."""

from importlib.resources import files
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Body, FastAPI, HTTPException, Query, Request
from fastapi.responses import FileResponse, JSONResponse, Response
from pydantic import BaseModel
from starlette.types import ASGIApp

from hf_absa.errors import AbsaError
from hf_absa.web.labelling.access import OwnPageOnly
from hf_absa.web.labelling.background import Background
from hf_absa.web.labelling.label_rows import sorted_pairs
from hf_absa.web.labelling.overview import overview_of
from hf_absa.web.labelling.review_lists import Kind, list_comments
from hf_absa.web.labelling.training_steps import REPORT, SPREADSHEET
from hf_absa.web.labelling.workspace import ChangedElsewhereError, Workspace

# Stated here, because Windows may be set up to call a script plain text, which a browser refuses to run.
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_ASSETS = {file.name: file for file in Path(__file__).with_name("assets").iterdir()}
_REPORT_STYLE = files("hf_absa.reporting") / "assets" / "page.css"
# The page's policy would block the report's inline script and style, for which the report has a policy of its own.
_REPORT_POLICY = {"Content-Security-Policy": "frame-ancestors 'none'"}


class Answer(BaseModel):
    """A card as it comes back, with the person's `pairs`."""

    key: str
    pairs: list[tuple[str, str]]
    saved: list[tuple[str, str]] | None
    chosen_by: Literal["random", "search"]
    suggested: bool


class AspectChange(BaseModel):
    """With no `old` name it adds an aspect."""

    old: str | None = None
    name: str
    description: str = ""
    merge: bool = False


def create_page(background: Background, token: str, port: int) -> ASGIApp:
    """Return the application, whose page is at `/TOKEN/`."""
    app = FastAPI(openapi_url=None)
    for routes in (_labelling_routes(background), _training_routes(background), _asset_routes()):
        app.include_router(routes, prefix=f"/{token}")

    @app.exception_handler(AbsaError)
    @app.exception_handler(OSError)
    def refuse(_: Request, error: Exception) -> JSONResponse:
        saved = {"saved": error.saved} if isinstance(error, ChangedElsewhereError) else {}
        return JSONResponse({"detail": str(error), **saved}, 409)

    return OwnPageOnly(app, token, port)


def _labelling_routes(background: Background) -> APIRouter:
    routes = APIRouter(prefix="/api")

    def workspace() -> Workspace:
        if background.workspace is None:
            raise HTTPException(503, "The comments are still being read.")
        return background.workspace

    @routes.get("/overview")
    def overview() -> JSONResponse:
        return JSONResponse(background.workspace and overview_of(background.workspace))

    @routes.get("/topics")
    def topics() -> JSONResponse:
        return JSONResponse(background.topics())

    @routes.post("/aspects")
    def change_aspect(change: AspectChange) -> None:
        with workspace().synced():
            workspace().choices.change(change.old, change.name, change.description, change.merge)

    @routes.post("/aspects/remove")
    def remove_aspect(name: Annotated[str, Body(embed=True)]) -> None:
        with workspace().synced():
            workspace().choices.remove(name)

    @routes.post("/next")
    def next_card(tab: Annotated[str, Body(embed=True)]) -> JSONResponse:
        return JSONResponse(workspace().next_card(tab))

    @routes.get("/card")
    def card(key: str) -> JSONResponse:
        return JSONResponse(workspace().card_for(key))

    @routes.post("/answer")
    def answer(given: Answer) -> int:
        saved = None if given.saved is None else sorted_pairs(given.saved)
        return workspace().answer(given.key, sorted_pairs(given.pairs), saved, given.chosen_by, given.suggested)

    @routes.post("/undo")
    def undo(revision: Annotated[int, Body(embed=True)]) -> None:
        with workspace().synced():
            workspace().store.undo(revision)

    @routes.post("/skip")
    def skip(key: Annotated[str, Body()], skipped: Annotated[bool, Body()]) -> None:
        with workspace().synced():
            workspace().choices.skip(key, skipped)

    @routes.get("/comments")
    def comments(
        kind: Kind, words: str = "", aspect: str = "", polarity: str = "", start: Annotated[int, Query(ge=0)] = 0
    ) -> JSONResponse:
        return JSONResponse(list_comments(workspace(), kind, words, aspect, polarity, start))

    return routes


def _training_routes(background: Background) -> APIRouter:
    routes = APIRouter()

    def result(name: str) -> Path:
        if not (file := background.store.folder / name).is_file():
            raise HTTPException(404, "Train a model first.")
        return file

    @routes.get("/api/run")
    def run() -> JSONResponse:
        return JSONResponse({**background.run.status, **background.run.results()})

    @routes.post("/api/train")
    def train() -> None:
        background.train()

    @routes.post("/api/stop")
    def stop() -> None:
        background.run.stop()

    @routes.get(f"/{REPORT}")
    def report() -> FileResponse:
        return FileResponse(result(REPORT), headers=_REPORT_POLICY)

    @routes.get(f"/{SPREADSHEET}")
    def spreadsheet() -> FileResponse:
        return FileResponse(result(SPREADSHEET), filename=SPREADSHEET)

    return routes


def _asset_routes() -> APIRouter:
    routes = APIRouter()

    @routes.get("/")
    @routes.get("/{name}")
    def asset(name: str = "label.html") -> Response:
        if not (file := _REPORT_STYLE if name == _REPORT_STYLE.name else _ASSETS.get(name)):
            raise HTTPException(404)
        return Response(file.read_bytes(), media_type=_MEDIA_TYPES.get(Path(name).suffix))

    return routes
