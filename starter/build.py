"""Train the starter: `python starter/build.py`. After an interruption, the same command goes on."""

import argparse
import html
import re
from collections import Counter
from pathlib import Path

import torch
from aliases import find_aliases
from comments import CORPUS, Comment, Stretch, read_corpus
from learner import Learner
from sampling import Step, draw_steps
from transformers import PreTrainedTokenizerFast

import hf_absa
from hf_absa.starter.adapter import STARTER_FILE, add_aliases, save_starter
from hf_absa.starter.base_encoder import LABSE, load_encoder
from hf_absa.storage.record import digest
from hf_absa.text.encoding import encode
from hf_absa.training.checkpoints import Checkpoints
from hf_absa.training.loop import Objective, Stage, create_accelerator, fit
from hf_absa.training.settings import Settings

# The layers that get a head, and the weight of each one's loss.
DEPTHS = {3: 0.15, 6: 0.3, 12: 1.0}
_LONGEST_TWEET = 110
_MOST_CHANGED_TOKENS, _FEWEST_USES = 16_000, 3


def read_tweets() -> list[Comment]:
    """Return the short tweets of AfriSenti's Hausa training split, without user names and links."""
    tweets = []
    for row in hf_absa.load_dataset("afrisenti-hausa")["train"]:
        text = " ".join(re.sub(r"@\w+|https?://\S+", "", html.unescape(row["text"])).split())
        if 0 < len(text) <= _LONGEST_TWEET:
            tweets.append(Comment("ha", [Stretch(text, None, row["aspects"][0]["polarity"])]))
    return tweets


def changing_tokens(steps: list[Step], tokenizer: PreTrainedTokenizerFast) -> torch.Tensor:
    """Return the tokens of romanised Bangla and Hausa, whose vectors the encoder learned least well."""
    comments = [one for step in steps for group in (*(g.comments for g in step.groups), step.tweets) for one in group]
    ids = encode(tokenizer, [one.text for one in comments if one.language in ("bl", "ha")]).flat()
    uses = Counter(ids.tolist()).most_common(_MOST_CHANGED_TOKENS)
    return torch.tensor(sorted(token for token, count in uses if count >= _FEWEST_USES))


def build(options: argparse.Namespace) -> None:
    domains = [domain for domain in read_corpus(options.corpus) if domain.name not in options.hold_out]
    steps = draw_steps(domains, read_tweets(), options.passes, seed=0)
    torch.manual_seed(0)
    encoder, tokenizer = load_encoder(LABSE, None)
    aliases = find_aliases(tokenizer.get_vocab(), domains)
    tokenizer = add_aliases(encoder, tokenizer, aliases)
    learner = Learner(encoder, tokenizer, DEPTHS, changing_tokens(steps, tokenizer))
    accelerator = create_accelerator("auto")
    if accelerator.mixed_precision == "bf16":
        learner.freeze_in(torch.bfloat16)
    with accelerator.autocast():
        learner.centre_heads([group for step in steps[:4] for group in step.groups])

    adapter = [one for one in learner.encoder.parameters() if one.requires_grad]
    groups = [
        {"params": [*adapter, learner.basis], "lr": options.learning_rate},
        {"params": list(learner.heads.parameters()), "lr": 1e-3},
        {"params": [learner.codes.weight], "lr": 1e-2},
    ]
    # To the loop, each step is one example.
    stage = Stage("starter", Objective(lambda rows: learner(steps[rows[0]]), learner), [1] * len(steps), None, groups)
    checkpoints = Checkpoints(options.checkpoints, {"corpus": digest(steps), "learning rate": options.learning_rate})
    if checkpoints.exist():
        checkpoints.check_same_run()
    fit(stage, Settings(epochs=1, min_steps=0, batch_size=1), accelerator, checkpoints)
    save_starter(options.output, LABSE, aliases, learner.tensors())
    checkpoints.clear()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, default=STARTER_FILE)
    parser.add_argument("--checkpoints", type=Path, default=Path("build/starter"))
    parser.add_argument("--corpus", type=Path, default=CORPUS)
    parser.add_argument("--hold-out", nargs="+", default=[], metavar="DOMAIN", help="domains not to train on")
    parser.add_argument("--passes", type=int, default=3)
    parser.add_argument("--learning-rate", type=float, default=1.5e-3)
    build(parser.parse_args())
