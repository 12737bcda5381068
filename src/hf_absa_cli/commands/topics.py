"""`hf-absa topics`."""

import shlex
from textwrap import shorten
from typing import TYPE_CHECKING

from hf_absa_cli.options import Commands, add_command, add_data

if TYPE_CHECKING:
    from hf_absa.clustering import Topic

_EXAMPLE_WIDTH = 110


def add(commands: Commands) -> None:
    topics = add_command(commands, "topics", "topics", "find what unlabelled comments are about")
    add_data(topics)
    topics.add_argument("--count", type=int, metavar="N", help="the most topics to find (default: 12)")
    topics.add_argument("--json", action="store_true", help="print JSON, with the rows of each topic")
    topics.set_defaults(show=_show)


def _show(topics: "list[Topic]") -> str:
    lines = []
    for number, topic in enumerate(topics, 1):
        lines.append(f"{number:>2}. {topic['name']} ({topic['count']:,} comment{'s' * (topic['count'] != 1)})")
        lines.append(f"    words: {', '.join(topic['words'])}")
        lines += [f"    > {_one_line(example)}" for example in topic["examples"]]
        lines.append("")
    names = shlex.join(topic["name"] for topic in topics[:3])
    lines.append("Choose the aspects that matter to you, in your own words, and make a model from them:")
    lines.append(f"  hf-absa train DATA --output m --aspects {names} ...")
    # A comment could otherwise send escape codes to the terminal.
    return "\n".join("".join(one for one in line if not _is_control(one)) for line in lines)


def _one_line(text: str) -> str:
    short = shorten(text, _EXAMPLE_WIDTH, placeholder="…")
    return text[:_EXAMPLE_WIDTH].replace("\n", " ") + "…" if short == "…" else short


def _is_control(character: str) -> bool:
    return character < " " or "\x7f" <= character <= "\x9f"
