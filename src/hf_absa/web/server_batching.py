"""Running the texts of concurrent requests through the model together, which costs little more than one does."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from typing import NamedTuple

from hf_absa.inference.decoding import Findings

logger = logging.getLogger(__name__)

MAX_WAITING_TEXTS, MAX_WAITING_CHARACTERS = 2048, 1_000_000
_BATCH_TEXTS = 128
# A batch waits for more requests for this share of the time that the last one took, and for at most so many seconds.
_WAIT_SHARE, _LONGEST_WAIT = 0.3, 0.025


class FullError(Exception):
    """Too much work is waiting to take on more."""


class ModelError(Exception):
    """The model failed. This leaves out the model's own message, which may quote a text."""


class _Job(NamedTuple):
    texts: list[str]
    answers: asyncio.Future[list[Findings]]


class Batcher:
    """Await it with one request's texts, while `running`. The model sees one batch at a time, in one thread."""

    def __init__(self, model: Callable[[list[str]], list[Findings]]) -> None:
        self._model = model
        self._jobs: deque[_Job] = deque()
        self._arrived = asyncio.Event()
        self._texts = self._characters = 0  # of the requests that are not yet answered

    async def __call__(self, texts: list[str]) -> list[Findings]:
        if not texts:
            return []
        characters = sum(map(len, texts))
        too_much = (
            self._texts + len(texts) > MAX_WAITING_TEXTS or self._characters + characters > MAX_WAITING_CHARACTERS
        )
        if too_much and self._texts:
            raise FullError
        self._jobs.append(job := _Job(texts, asyncio.get_running_loop().create_future()))
        self._arrived.set()
        self._texts += len(texts)
        self._characters += characters
        try:
            return await job.answers
        finally:
            self._texts -= len(texts)
            self._characters -= characters

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        with ThreadPoolExecutor(1) as thread:
            worker = asyncio.create_task(self._work(thread))
            try:
                yield
            finally:
                worker.cancel()

    async def _work(self, thread: ThreadPoolExecutor) -> None:
        clients, wait = 1, 0.0
        while True:
            await self._until_waiting(1)
            # Clients that were just answered tend to ask again at once. A lone client is never kept waiting.
            with suppress(TimeoutError):
                async with asyncio.timeout(wait):
                    await self._until_waiting(min(clients, _BATCH_TEXTS))
            batch, started = self._take_batch(), time.monotonic()
            await self._answer(batch, thread)
            clients = len(batch) + len(self._jobs)
            wait = min(_LONGEST_WAIT, _WAIT_SHARE * (time.monotonic() - started))

    async def _until_waiting(self, requests: int) -> None:
        while len(self._jobs) < requests:
            self._arrived.clear()
            await self._arrived.wait()

    def _take_batch(self) -> list[_Job]:
        """Take whole requests in their order of arrival: one, and as many more as fit."""
        batch = [self._jobs.popleft()]
        room = _BATCH_TEXTS - len(batch[0].texts)
        while self._jobs and (room := room - len(self._jobs[0].texts)) >= 0:
            batch.append(self._jobs.popleft())
        return batch

    async def _answer(self, batch: list[_Job], thread: ThreadPoolExecutor) -> None:
        texts = [text for job in batch for text in job.texts]
        try:
            answers = await asyncio.get_running_loop().run_in_executor(thread, self._model, texts)
        except Exception as error:  # whatever it is, the other requests must go on
            logger.error("The model failed on a batch of %d texts, with a %s", len(texts), type(error).__name__)
            await self._fail_or_retry(batch, thread)
            return
        start = 0
        for job in batch:
            if not job.answers.cancelled():
                job.answers.set_result(answers[start : start + len(job.texts)])
            start += len(job.texts)

    async def _fail_or_retry(self, batch: list[_Job], thread: ThreadPoolExecutor) -> None:
        """Try each request alone, so that only the one at fault fails."""
        for job in batch:
            if len(batch) > 1:
                await self._answer([job], thread)
            elif not job.answers.cancelled():
                job.answers.set_exception(ModelError())
