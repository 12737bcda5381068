"""Ask a large language model about many comments at once, through the cache."""

import logging
from collections.abc import Generator, Sequence
from contextlib import closing
from functools import partial
from multiprocessing.pool import ThreadPool
from typing import NamedTuple, TypeAlias

from tqdm.auto import tqdm

from hf_absa.data.schema import Opinion
from hf_absa.errors import AbsaError
from hf_absa.generation.cache import Generated, open_cache
from hf_absa.generation.chat_server import ChatServer, RequestError, UnusableAnswerError
from hf_absa.generation.prompt import Prompt

logger = logging.getLogger(__name__)

_MOST_FAILURES_IN_A_ROW = 10

_Outcome: TypeAlias = str | UnusableAnswerError | RequestError


class Answers(NamedTuple):
    """The comments that got a label, and for each of the others what went wrong."""

    opinions: dict[str, list[Opinion]]
    problems: dict[str, UnusableAnswerError | RequestError]


def annotate_texts(texts: Sequence[str], prompt: Prompt, server: ChatServer, concurrency: int) -> Answers:
    """Each valid answer is cached as it arrives. The others are asked for again on the next run."""
    with open_cache("labels", [server.url, server.model, prompt.messages(""), prompt.schema]) as cache:
        answers = Answers({text: prompt.read(answer.text) for text, answer in cache.read(texts).items()}, {})
        pending = [text for text in texts if text not in answers.opinions]
        _announce(len(pending), len(answers.opinions), prompt, server)
        has_answered, failures = bool(answers.opinions), 0
        with closing(_outcomes(pending, prompt, server, concurrency)) as outcomes:
            for text, outcome in tqdm(outcomes, "Labelling", len(pending), leave=False, unit="comment", disable=None):
                if isinstance(outcome, str):
                    cache.write({text: Generated(outcome, True)})
                    answers.opinions[text] = prompt.read(outcome)
                else:
                    answers.problems[text] = outcome
                if not isinstance(outcome, RequestError):
                    has_answered, failures = True, 0
                    continue
                # Once the server has worked, a rejection such as "too long" is about that comment alone.
                failures += not has_answered or outcome.status is None or outcome.status >= 500
                never_worked = not has_answered and (outcome.status is None or failures == len(pending))
                if never_worked or failures == _MOST_FAILURES_IN_A_ROW:
                    advice = "Run this again to go on from here." if has_answered else "No comment was labelled."
                    raise AbsaError(f"{server.url} {outcome}. {advice}")
    return answers


def _announce(pending: int, cached: int, prompt: Prompt, server: ChatServer) -> None:
    if cached:
        logger.info("The cache has the answers for %s of the comments.", f"{cached:,}")
    if pending:
        examples = f", each with {len(prompt.examples)} of your labelled ones as examples" if prompt.examples else ""
        # A warning, so that it shows in Python too.
        logger.warning(
            "Sending %s to %s at %s%s. Phone numbers and e-mail addresses are masked.",
            f"{pending:,} comment{'s' * (pending != 1)}",
            server.model,
            server.url,
            examples,
        )


def _outcomes(
    texts: Sequence[str], prompt: Prompt, server: ChatServer, concurrency: int
) -> Generator[tuple[str, _Outcome], None, None]:
    # Unlike an executor's threads, these are not waited for, so Ctrl-C works while a request hangs.
    with ThreadPool(concurrency) as pool:
        yield from pool.imap_unordered(partial(_ask, prompt, server), texts)


def _ask(prompt: Prompt, server: ChatServer, text: str) -> tuple[str, _Outcome]:
    try:
        answer = server.ask(prompt.messages(text), prompt.schema)
        prompt.read(answer)
    except (UnusableAnswerError, RequestError) as error:
        return text, error
    return text, answer
