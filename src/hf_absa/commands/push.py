"""`push`: publish a saved model on the Hub, in one commit."""

import os
from pathlib import Path

from hf_absa.hub.upload import push_model
from hf_absa.storage.location import check_not_loaded


def push(
    model: str | os.PathLike[str],
    repository: str,
    *,
    public: bool = False,
    token: str | None = None,
    revision: str | None = None,
) -> str:
    """Upload a saved or exported model, and return its address.

    Args:
        model: The model's folder, which is left as it is.
        repository: OWNER/NAME, or a NAME under the token's own account.
        public: Let anyone read a new repository. A learned vocabulary can hold words of the training texts.
        token: By default HF_TOKEN, or the one that `hf auth login` saved.
        revision: The branch to commit to, which is created if need be.

    Example:
        >>> hf_absa.push("m", "amina/shop-reviews")  # doctest: +SKIP
        'https://huggingface.co/amina/shop-reviews'
    """
    check_not_loaded(model, "push")
    return push_model(Path(model), repository, public, token, revision)
