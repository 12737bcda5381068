"""The slow work behind the page, which is open meanwhile: reading the comments, loading the model, finding topics."""

import logging
import random
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import Self, TypedDict, TypeVar

from hf_absa.clustering.grouping import STARTER_LAYERS, find_topics
from hf_absa.data.data_names import Data, data_files
from hf_absa.data.layout import Layout
from hf_absa.data.opening import open_table
from hf_absa.errors import AbsaError, first_line
from hf_absa.starter.adapter import Starter, load_starter
from hf_absa.tables.writers import write_table
from hf_absa.web.labelling.comment_pool import CommentPool
from hf_absa.web.labelling.label_store import LabelStore
from hf_absa.web.labelling.suggester import Suggester
from hf_absa.web.labelling.training_steps import TrainingRun, plan_steps
from hf_absa.web.labelling.workspace import Workspace

logger = logging.getLogger(__name__)

Result = TypeVar("Result")

_TOPIC_SAMPLE = 1500
# A file that is refused is mostly refused within this time, and then no page is opened for it.
_READING_SECONDS, _CLOSING_SECONDS = 2, 20


class TopicShare(TypedDict):
    name: str
    words: list[str]
    share: float
    examples: list[str]


class Topics(TypedDict):
    """`found` is None until they are ready."""

    found: list[TopicShare] | None
    failure: str


class Background:
    """Use it as a context manager. It sets `stop` if the comments cannot be read, and raises that error at the end."""

    def __init__(self, data: Data, layout: Layout, store: LabelStore, aspects: Mapping[str, str]) -> None:
        self.stop, self.store, self.run = threading.Event(), store, TrainingRun(store.folder)
        self._data, self._layout, self._aspects = data, layout, aspects
        self._suggester = Suggester()
        self._tasks: list[Future[object]] = []
        self._topics: Future[list[TopicShare]] | None = None
        self._guard = threading.Lock()

    def __enter__(self) -> Self:
        self._opening = self._in_thread(self._open)
        if wait([self._opening], _READING_SECONDS).done:
            self._opening.result()
        self._starter: Future[Starter] = self._in_thread(lambda: load_starter(STARTER_LAYERS))
        self._in_thread(lambda: self._suggester.run(self._starter.result, self.stop))
        self._in_thread(self._keep_file_current)
        return self

    def __exit__(self, *_: object) -> None:
        self.stop.set()
        self.run.stop()
        if self._opening.done():
            with self._opening.result().synced():
                self.store.write()
        if self.store.problem:
            logger.warning("%s Run the same command again to bring the file up to date.", self.store.problem)
        wait(self._tasks, _CLOSING_SECONDS)

    @property
    def workspace(self) -> Workspace | None:
        """None until the comments are read."""
        return self._opening.result() if self._opening.done() and not self._opening.exception() else None

    def topics(self) -> Topics:
        """Start to find the topics, on the first call."""
        with self._guard:
            self._topics = self._topics or self._in_thread(self._find_topics)
        if not self._topics.done():
            return Topics(found=None, failure="")
        if error := self._topics.exception():
            return Topics(found=[], failure=f"No topics could be found. {first_line(error)}")
        return Topics(found=self._topics.result(), failure="")

    def train(self) -> None:
        self.run.start(lambda: plan_steps(self._opening.result(), *self._command_data()))

    def _open(self) -> Workspace:
        try:
            self._table = open_table(self._data, self._layout)
            workspace = Workspace(CommentPool(self._table), self.store, self._suggester)
            with workspace.synced():
                workspace.choices.adopt(self._aspects)
        except Exception:
            self.stop.set()
            raise
        return workspace

    def _command_data(self) -> tuple[list[str], Mapping[str, object]]:
        """Return the comments as another process can read them. Those that are in no file are written to one."""
        if files := data_files(self._data):
            return [str(file.resolve()) for file in files], self._layout
        write_table(self._table, copy := self.store.folder / "comments.jsonl")
        return [str(copy)], {"text_column": self._table.columns[self._table.text_position or 0]}

    def _find_topics(self) -> list[TopicShare]:
        rows = self._opening.result().comments.rows
        texts = random.Random(0).sample(rows, min(len(rows), _TOPIC_SAMPLE))
        return [
            TopicShare(name=one["name"], words=one["words"], share=one["count"] / len(texts), examples=one["examples"])
            for one in find_topics(texts, starter=self._starter.result())
        ]

    def _keep_file_current(self) -> None:
        workspace = self._opening.result()
        while not self.stop.wait(1):
            with suppress(AbsaError, OSError), workspace.synced():  # the page's own requests report these
                self.store.write(when_quick=True)

    def _in_thread(self, work: Callable[[], Result]) -> Future[Result]:
        """Unlike an executor's, this thread cannot keep the program alive, as a stalled download would."""
        future: Future[Result] = Future()

        def run() -> None:
            try:
                future.set_result(work())
            except Exception as error:
                future.set_exception(error)

        self._tasks.append(future)  # type: ignore[arg-type]
        threading.Thread(target=run, daemon=True).start()
        return future
