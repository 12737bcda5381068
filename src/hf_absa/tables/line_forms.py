"""Plain text files that are not simply a text on each line: chat exports, and the forms of research datasets."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, islice

from hf_absa.errors import AbsaError
from hf_absa.tables.bad_rows import bad_rows
from hf_absa.tables.table import Rereadable, Row, Table, TableOptions, without_text_column

Lines = Callable[[], Iterator[str]]

_JUDGED_LINES = 60
_HASHES = re.compile(r"[^#]####\s*(\[|\S{1,50}=\S)")
_BLOCK_NUMBER = re.compile(r"#\d+\s*")
_PREFIXED = re.compile(r"((?:__label__\S+\s+)+)(.*)")
_TAGGED_WORD = re.compile(r"\S+\s+(O|[BI]-[A-Za-z-]+)(\s+\S+)?\s*")
_PLACEHOLDER = "$T$"
# `01/02/26, 9:00 AM - ` from Android, and `[01/02/26, 09:00:12] ` from an iPhone.
_STAMP = re.compile(r"\u200e?\[?(\d{1,4}[./-]\d\d?[./-]\d{1,4}),?\s(\d\d?[:.]\d\d[^\]\[–-]{0,14})(?:\]\s|\s[–-]\s)")
# `[9:00 AM, 01/02/2026] `, where messages were copied and not exported.
_COPIED_STAMP = re.compile(r"\[(\d\d?[:.]\d\d[^\],]{0,14}),\s(\d{1,4}[./-]\d\d?(?:[./-]\d{1,4})?)\]\s")
_SENT = re.compile(r'([^:"“\n]{1,80}):\s(.*)', re.DOTALL)
# An iPhone starts each notice of its own with a left-to-right mark.
_NOTICE = re.compile(r"<[^<>]*>|\u200e.*|(This message was|You) deleted.{0,14}|\S+ \(file attached\)|null|", re.DOTALL)


def table_in_form(source: str, lines: Lines, layout: TableOptions) -> Table | None:
    """Return the table, if the first lines show one of these forms."""
    head = list(islice(filter(str.strip, lines()), _JUDGED_LINES))

    def table(columns: list[str], rows: Iterable[Row], *notes: str) -> Table:
        return Table(source, columns, rows, without_text_column(layout), notes=notes)

    if _most(head, _HASHES.search):
        return table(["text", "labels"], Rereadable(lambda: _after_hashes(lines())), "in the form text####labels")
    if len(head) > 1 and _BLOCK_NUMBER.fullmatch(head[0]):
        return table(["text", "labels"], list(_blocks(lines())), "in numbered blocks")
    if len(head) > 2 and _most(head[::3], lambda line: _PLACEHOLDER in line):
        return table(["text", "term", "label"], _triples(source, lines()), f"in three lines with {_PLACEHOLDER}")
    if head and (_stamp(head[0]) or _most(head, _stamp)):
        messages, others = _chat(lines())
        if messages:
            note = f"as a WhatsApp chat, without {others} notices and attachments"
            return table(["date", "time", "sender", "text"], messages, note)
    if _most(head, _PREFIXED.fullmatch):
        return table(["text", "label"], Rereadable(lambda: _after_prefixes(lines())), "in fastText's form")
    if _most(head, _TAGGED_WORD.fullmatch):
        raise AbsaError(
            f"{source}: each line is a word with its tag, as in CoNLL files, which mark terms and have no categories. "
            "Give a row for each text."
        )
    return None


def _most(lines: Sequence[str], test: Callable[[str], object]) -> bool:
    return 2 * sum(bool(test(line)) for line in lines) > len(lines)


def _after_hashes(lines: Iterable[str]) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        text, hashes, rest = line.rpartition("####")
        if line.strip():
            yield number, [text, rest] if hashes else [line, None]


def _after_prefixes(lines: Iterable[str]) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        if found := _PREFIXED.fullmatch(line):
            yield number, [found[2], ", ".join(found[1].replace("__label__", "").split())]
        elif line.strip():
            yield number, [line, None]


def _blocks(lines: Iterable[str]) -> Iterator[Row]:
    """Each block is `#1`, a text, and perhaps a last line in braces."""
    numbered = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
    for is_number, group in groupby(numbered, lambda one: bool(_BLOCK_NUMBER.fullmatch(one[1]))):
        if not is_number:
            numbers, block = zip(*group, strict=True)
            has_braces = len(block) > 1 and block[-1].lstrip().startswith("{")
            yield numbers[0], ["\n".join(block[:-1]), block[-1]] if has_braces else ["\n".join(block), None]


def _triples(source: str, lines: Iterable[str]) -> list[Row]:
    """Each three lines are a text with a placeholder, the words that belong there, and one more value."""
    numbered = [(number, line) for number, line in enumerate(lines, 1) if line.strip()]
    rows: list[Row] = []
    for start in range(0, len(numbered), 3):
        (number, text), *rest = numbered[start : start + 3]
        if len(rest) != 2 or _PLACEHOLDER not in text:
            problem = (number, f"expected a text with {_PLACEHOLDER}, and two more lines after it")
            raise AbsaError(bad_rows(source, [problem], unit="line"))
        rows.append((number, [text.replace(_PLACEHOLDER, rest[0][1].strip()), rest[0][1], rest[1][1]]))
    return rows


def _stamp(line: str) -> tuple[str, str, str] | None:
    """Return the date, the time and the rest of a line that starts a chat's entry."""
    if found := _STAMP.match(line):
        return found[1], found[2], line[found.end() :]
    if found := _COPIED_STAMP.match(line):
        return found[2], found[1], line[found.end() :]
    return None


def _chat(lines: Iterable[str]) -> tuple[list[Row], int]:
    """Return the messages that people wrote, and how many other entries there are."""
    entries: list[tuple[int, tuple[str, ...], list[str]]] = []
    for number, line in enumerate(lines, 1):
        if stamp := _stamp(line):
            entries.append((number, stamp[:2], [stamp[2]]))
        elif entries:
            entries[-1][2].append(line)
        elif line.strip():
            entries.append((number, (), []))
    messages: list[Row] = []
    for number, when, parts in entries:
        if sent := _SENT.fullmatch("\n".join(parts)):
            text = sent[2].strip().removesuffix("<This message was edited>").rstrip(" \u200e")
            # An attachment's caption follows it on the next line.
            first, _, caption = text.partition("\n")
            if text := caption.strip() if _NOTICE.fullmatch(first) else text:
                messages.append((number, [*when, sent[1], text]))
    return messages, len(entries) - len(messages)
