"""A chat model behind an OpenAI-compatible server. This is the only code that sends comments anywhere."""

import logging
import os
from collections.abc import Mapping, Sequence
from textwrap import shorten
from urllib.parse import SplitResult, urlsplit

import openai
from huggingface_hub import get_token
from openai.types.chat import ChatCompletionMessageParam

from hf_absa.errors import AbsaError, option

logger = logging.getLogger(__name__)

KEY_VARIABLE = "OPENAI_API_KEY"
_EXAMPLE_URL = "http://localhost:11434/v1"
_HUGGING_FACE_HOSTS = (".huggingface.co", ".endpoints.huggingface.cloud")
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1", "0.0.0.0")
_RETRIES, _TIMEOUT_SECONDS = 5, 300
# After these, no other comment would fare better.
_ADVICE = {
    401: f"Put a key that it accepts in the environment variable {KEY_VARIABLE}.",
    402: "The account has no credit left.",
    404: "Check the model's name, and the address, which usually ends in /v1.",
    429: "It went on limiting the rate, or asked for a long wait. Try later, or with less concurrency.",
}


class UnusableAnswerError(Exception):
    """The model answered, but with no label. The message is the kind of answer, as it is counted for the user."""


class RequestError(Exception):
    """The server failed on one comment, retries included. `status` is None where it sent no HTTP response."""

    def __init__(self, message: str, status: int | None) -> None:
        super().__init__(message)
        self.status = status


class ChatServer:
    """Threads may share one. The client retries, and waits for as long as `Retry-After` asks."""

    def __init__(self, url: str, model: str) -> None:
        address = _checked_address(url)
        self.url, self.model = address.geturl().rstrip("/"), model
        self._key = _key_for(address)
        self._sets_temperature = True
        # A redirect, or a proxy in front of a local server, would take the comments to a host that nobody named.
        http = openai.DefaultHttpxClient(follow_redirects=False, trust_env=address.hostname not in _THIS_MACHINE)
        self._client = openai.OpenAI(
            base_url=self.url,
            api_key=self._key or "none",  # the client demands one, and local servers ignore it
            max_retries=_RETRIES,
            timeout=openai.Timeout(_TIMEOUT_SECONDS, connect=10),
            http_client=http,
        )

    def close(self) -> None:
        self._client.close()

    def ask(self, messages: Sequence[ChatCompletionMessageParam], schema: Mapping[str, object]) -> str:
        """Return the model's whole answer, which the server is asked to make fit the JSON schema."""
        sets_temperature = self._sets_temperature
        try:
            completion = self._client.chat.completions.create(
                model=self.model,
                messages=messages,
                response_format={
                    "type": "json_schema",
                    "json_schema": {"name": "labels", "strict": True, "schema": dict(schema)},
                },
                temperature=0 if sets_temperature else openai.omit,
            )
            choice = completion.choices[0]
            reason, refusal, content = choice.finish_reason, choice.message.refusal, choice.message.content
        except openai.APIStatusError as error:
            if sets_temperature and error.param == "temperature":  # reasoning models take only their default
                self._sets_temperature = False
                return self.ask(messages, schema)
            raise self._explained(error) from None  # the original may quote the key
        except openai.APIConnectionError as error:
            raise RequestError(f"gave no response ({self._quoted(error.__cause__ or error)})", None) from None
        except (openai.APIError, AttributeError, LookupError, TypeError, ValueError):  # the client validates nothing
            raise RequestError("sent something other than a chat completion", 200) from None
        if refusal or reason == "content_filter":
            raise UnusableAnswerError("refused")
        if reason == "length":
            raise UnusableAnswerError("cut off")
        return content if isinstance(content, str) else ""

    def _explained(self, error: openai.APIStatusError) -> AbsaError | RequestError:
        status, body = error.status_code, error.body
        said = self._quoted(body.get("message", body) if isinstance(body, dict) else body or "no reason given")
        if error.response.is_redirect:
            target = self._quoted(error.response.headers.get("location"))
            return AbsaError(f"{self.url} redirects to {target}. Comments go only where {option('llm_url')} says.")
        if status in _ADVICE:
            return AbsaError(f"{self.url} answered {status} ({said}). {_ADVICE[status]}")
        return RequestError(f"answered {status} ({said})", status)

    def _quoted(self, words: object) -> str:
        """Make a server's words fit for a message. Some servers repeat the key in them."""
        text = str(words).replace(self._key, "[key]") if self._key else str(words)
        return shorten("".join(one if one.isprintable() else " " for one in text), 200, placeholder="…")


def _checked_address(url: str) -> SplitResult:
    # The messages do not repeat the address, in case it holds a secret.
    try:
        address = urlsplit(url.strip())
        is_valid = address.scheme in ("http", "https") and bool(address.hostname) and address.port != 0
    except (ValueError, AttributeError):
        is_valid = False
    if not is_valid or " " in address.netloc or not url.strip().isprintable():
        raise AbsaError(f"The server's address must be an http or https URL, as in {option('llm_url', _EXAMPLE_URL)}")
    if "@" in address.netloc or address.query or address.fragment:
        raise AbsaError(f"{option('llm_url')} takes no password and no query. Put the key in {KEY_VARIABLE}.")
    return address._replace(path=address.path.rstrip("/").removesuffix("/chat/completions"))


def _key_for(address: SplitResult) -> str:
    """Hugging Face's own hosts get its token, and no other host does."""
    key = os.environ.get(KEY_VARIABLE, "").strip()
    is_token = bool(key) and (key.startswith("hf_") or key == os.environ.get("HF_TOKEN", "").strip())
    if address.scheme == "https" and f".{address.hostname}".endswith(_HUGGING_FACE_HOSTS):
        return key if is_token else get_token() or ""
    if is_token:
        logger.warning("%s holds a Hugging Face token, which is not sent to %s.", KEY_VARIABLE, address.hostname)
        return ""
    if not (key.isascii() and key.isprintable()):
        raise AbsaError(f"{KEY_VARIABLE} holds a line break or another character that a key cannot have")
    return key
