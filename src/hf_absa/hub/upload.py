"""Uploading a saved model, or an exported dataset, in one commit."""

import logging
import shlex
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from http import HTTPStatus
from pathlib import Path

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi, get_token
from huggingface_hub.errors import HfHubHTTPError

from hf_absa.data.data_names import SPLITS
from hf_absa.errors import AbsaError, first_line
from hf_absa.flags import flag_words
from hf_absa.hub.usage import name_repository
from hf_absa.names import is_hub_name
from hf_absa.storage.completeness import model_files
from hf_absa.storage.files import CARD_FILE, RECORD_FILE, is_public_file

logger = logging.getLogger(__name__)

_LOG_IN = "Run `hf auth login`, or set HF_TOKEN, with a token that may write"


def check_repository(
    repository: str, *, public: bool = False, token: str | None = None, repo_type: str = "model"
) -> str:
    """Fail now, not after the work, if the token may not write to the repository. Return its OWNER/NAME.

    A new repository is created, empty: nothing else proves the right to create it.
    """
    _check_name(repository)
    if not (token or get_token()):
        raise AbsaError(f"Pushing to {repository} needs a Hugging Face token. {_LOG_IN}.")
    api = HfApi(token=token)
    with _explained(f"Cannot write to {repository}"):
        name = api.create_repo(repository, private=not public, repo_type=repo_type, exist_ok=True).repo_id
        try:
            api.auth_check(name, repo_type=repo_type, write=True)
        except HfHubHTTPError as error:
            if error.response.status_code != HTTPStatus.NOT_FOUND:  # a private mirror may lack this check
                raise
        private = api.repo_info(name, repo_type=repo_type).private
    if private and public:
        logger.warning("%s already exists and stays private. Its settings on the Hub can make it public.", name)
    elif not private and not public:
        logger.warning("%s already exists and is public: anyone can read what is pushed to it.", name)
    return name


def push_model(folder: Path, repository: str, public: bool, token: str | None, revision: str | None) -> str:
    """Upload a saved or exported model, and return its address."""
    _check_name(repository)
    files: dict[str, Path | bytes] = {file.name: file for file in model_files(folder)}
    card = _read_card(folder / CARD_FILE) if CARD_FILE in files else None
    options = [*(flag_words("public") if public else []), *(flag_words("revision", revision) if revision else [])]
    with _retried_by("hf-absa", "push", str(folder), repository, *options):
        name = check_repository(repository, public=public, token=token)
        if card is not None:
            files[CARD_FILE] = name_repository(card, name, revision).encode()
        return _commit(HfApi(token=token), name, "model", files, _earlier_model, revision)


def push_dataset(folder: Path, repository: str) -> str:
    """Upload what `export_dataset` wrote to a repository that `check_repository` named, and return its address."""
    splits = {f"{split}.parquet" for split in SPLITS}
    files = {file.name: file for file in sorted(folder.iterdir()) if file.name in (CARD_FILE, *splits)}
    with _retried_by("hf", "upload", repository, str(folder), ".", "--repo-type", "dataset"):
        return _commit(HfApi(), repository, "dataset", files, splits.intersection)


def _commit(
    api: HfApi,
    repository: str,
    repo_type: str,
    files: Mapping[str, Path | bytes],
    replaced: Callable[[list[str]], set[str]],
    revision: str | None = None,
) -> str:
    """Add `files`, and delete the others that `replaced` picks. `upload_folder` might use several commits."""
    with _explained(f"The upload to {repository} failed"):
        if revision not in (None, "main"):
            api.create_branch(repository, branch=str(revision), repo_type=repo_type, exist_ok=True)
        stale = replaced(api.list_repo_files(repository, repo_type=repo_type, revision=revision)) - set(files)
        operations: list[CommitOperationAdd | CommitOperationDelete] = [
            *(CommitOperationDelete(name) for name in sorted(stale)),
            *(CommitOperationAdd(name, content) for name, content in files.items()),
        ]
        message = f"Upload the {repo_type} with hf-absa"
        commit = api.create_commit(
            repository, operations, commit_message=message, repo_type=repo_type, revision=revision
        )
    return f"{commit.repo_url}/tree/{revision}" if revision else str(commit.repo_url)


def _earlier_model(names: list[str]) -> set[str]:
    # A card beside a record gives the earlier model's scores. Any other was written by a person.
    return {name for name in names if is_public_file(name) and (name != CARD_FILE or RECORD_FILE in names)}


def _check_name(repository: str) -> None:
    if not is_hub_name(repository, needs_owner=False):
        raise AbsaError(
            f"{repository!r} is not a repository's name: expected OWNER/NAME, in letters, digits, '-', '_' and '.'"
        )


def _read_card(file: Path) -> str:
    try:
        return file.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise AbsaError(f"{file} is not UTF-8. Save it as UTF-8 and push again.") from error


@contextmanager
def _explained(failure: str) -> Iterator[None]:
    try:
        yield
    except HfHubHTTPError as error:
        status = error.response.status_code
        reason = {
            HTTPStatus.UNAUTHORIZED.value: f"the Hub refused the token. {_LOG_IN}",
            HTTPStatus.FORBIDDEN.value: f"the Hub forbids it ({error.server_message}). Check the owner and the token",
        }.get(status, f"the Hub answered {status} ({error.server_message or error.response.reason_phrase})")
        raise AbsaError(f"{failure}: {' '.join(reason.split())}.") from error
    except Exception as error:  # HTTP, LFS, Xet and the check of a card's metadata each raise their own kinds
        reason = " ".join(str(error).split()[:60]) or first_line(error)
        raise AbsaError(f"{failure}: {reason}") from error


@contextmanager
def _retried_by(*command: str) -> Iterator[None]:
    try:
        yield
    except AbsaError as error:
        raise AbsaError(f"{error}\nThe local files are kept. To retry: {shlex.join(command)}") from error
