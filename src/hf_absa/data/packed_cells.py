"""Taking apart a cell that holds all of a text's opinions, in any of the notations that datasets use."""

import re
from collections.abc import Collection, Mapping, Sequence
from itertools import product

from hf_absa.data.label_cells import NOT_MENTIONED, as_written_out, clean_label, is_degree, is_polarity
from hf_absa.tables.cells import cell_text, fold

# One opinion's fields: by name where it is an object, and otherwise by position.
Fields = Mapping[str | int, object]

# The names of an opinion's fields, the surest first.
ASPECT_FIELDS = ("category", "aspectcategory", "aspect", "topic")
POLARITY_FIELDS = ("polarity", "sentiment", "sentimentpolarity", "sentimentlabel", "polaritylabel")
TERM_FIELDS = ("term", "terms", "aspectterm", "aspectterms", "span", "aspectspan", "target", "opinionterm")
OFFSET_FIELDS = ("from", "to", "start", "end", "startoffset", "endoffset")
_FIELD_NAMES = {*ASPECT_FIELDS, *POLARITY_FIELDS, *TERM_FIELDS, *OFFSET_FIELDS, "label", "name"}
_IN_BRACKETS = re.compile(r"[{(\[]([^{}()\[\]]+)[})\]]")


def opinions_in(cell: object) -> list[Fields]:
    """Return the fields of each opinion.

    >>> opinions_in("{FOOD#Positive};{PRICE#Negative};") == opinions_in("FOOD: Positive, PRICE: Negative")
    True
    >>> opinions_in("[['soup', 'food', 'positive']]")
    [{0: 'soup', 1: 'food', 2: 'positive'}]
    """
    value = as_written_out(cell)
    if isinstance(value, dict):
        return _from_object(value)
    if isinstance(value, tuple) and len(value) == 1:  # a list with a comma after it
        return opinions_in(value[0])
    if isinstance(value, list | tuple):
        if all(isinstance(item, str) for item in value):
            return _from_items(value)
        items = value if all(isinstance(item, str | dict | list | tuple) for item in value) else [value]
        return [one for item in items for one in (_from_object(item) if isinstance(item, dict) else [_by_place(item)])]
    text = cell_text(value)
    if (groups := _IN_BRACKETS.findall(text)) and not _IN_BRACKETS.sub("", text).strip(" \t\r\n,;|[]{}"):
        return [_by_place([part.strip(" '\"") for part in group.split(",")]) for group in groups]
    return _from_items(re.split(r"[,;|\n]", text))


def looks_packed(values: Collection[str], is_label_column: bool, has_partner: bool) -> bool:
    """Whether a column with these values holds whole opinions.

    A column whose name does not say that it holds labels must show the usual polarities. `has_partner` tells that
    the table has another column of labels, so that `service: speed` is rather one aspect's name.
    """
    cells = {
        value: found for value in values if clean_label(value) not in NOT_MENTIONED and (found := opinions_in(value))
    }
    whole = {value: found for value, found in cells.items() if any(len(one) > 1 or 0 not in one for one in found)}
    if 2 * len(whole) <= len(cells):
        return False
    polar = [value for value, found in whole.items() if any(map(_has_polarity, found))]
    if not is_label_column:
        return 2 * sum(bool(re.search(r"[#:=({\[]", value)) for value in polar) > len(cells)
    in_brackets = sum(value.startswith(("[", "{", "(")) for value in whole)
    several = not has_partner and any(len(found) > 1 for found in whole.values())
    return 2 * max(len(polar), in_brackets) > len(cells) or several


def _has_polarity(opinion: Fields) -> bool:
    return any(isinstance(value, str) and is_polarity(clean_label(value)) for value in opinion.values())


def _from_object(value: Mapping[object, object]) -> list[Fields]:
    if isinstance(results := value.get("result"), list):
        return [] if value.get("was_cancelled") else _from_label_studio(results)
    fields: dict[str | int, object] = {fold(key): item for key, item in value.items()}
    if all(isinstance(item, bool) for item in fields.values()):
        return [{"aspect": aspect} for aspect, is_mentioned in value.items() if is_mentioned]
    if _FIELD_NAMES.isdisjoint(fields) and not any(isinstance(item, list | dict) for item in fields.values()):
        return [{0: aspect, 1: polarity} for aspect, polarity in value.items() if polarity is not None]
    if _FIELD_NAMES.isdisjoint(fields) and all(isinstance(item, dict) for item in fields.values()):
        return [{**one, "aspect": name} for name, item in value.items() for one in opinions_in(item)]
    lists = [item for item in fields.values() if isinstance(item, list)]
    if len(lists) == len(fields) and len(set(map(len, lists))) == 1:  # a list for each field, as `datasets` stores it
        return [dict(zip(fields, items, strict=True)) for items in zip(*lists, strict=True)]
    return [fields]


def _from_label_studio(results: Sequence[object]) -> list[Fields]:
    """Each result answers a question, which is named for the aspects, for the polarity, or for one aspect."""
    answers: dict[str, list[str]] = {}
    for result in results:
        if isinstance(result, dict) and isinstance(value := result.get("value"), dict):
            if "labels" in value:
                return [{"span": value.get("text")}]
            answers.setdefault(str(result.get("from_name")), []).extend(value.get("choices", []))
    aspects = [one for name, chosen in answers.items() if fold(name).rstrip("s") in ASPECT_FIELDS for one in chosen]
    polarities = [
        one for name, chosen in answers.items() if fold(name) in (*POLARITY_FIELDS, "label") for one in chosen
    ]
    if aspects or polarities:
        return [{"aspect": one, "polarity": other} for one, other in product(aspects or [""], polarities or [""])]
    return [{"aspect": name, "polarity": one} for name, chosen in answers.items() for one in chosen]


def _from_items(items: Sequence[str]) -> list[Fields]:
    """An item is an aspect, an aspect joined to its polarity, or the polarity of the item before it."""
    opinions: list[list[str]] = []
    for item in filter(None, map(str.strip, items)):
        follows_aspect = opinions and len(opinions[-1]) == 1 and not is_polarity(clean_label(opinions[-1][0]))
        if follows_aspect and is_polarity(clean_label(item)):
            opinions[-1].append(item)
        else:
            opinions.append(_unjoined(item))
    return [dict(enumerate(parts)) for parts in opinions]


def _by_place(parts: str | Sequence[object]) -> Fields:
    *first, last = [parts] if isinstance(parts, str) else parts or [None]
    is_whole = not isinstance(last, str) or any(isinstance(one, str) and is_polarity(clean_label(one)) for one in first)
    return dict(enumerate([*first, *([last] if is_whole else _unjoined(str(last)))]))


def _unjoined(item: str) -> list[str]:
    """Split `food#positive`, `food: good`, `food (positive)` or `food_pos`, but not `food#quality`."""
    if is_polarity(clean_label(item)):
        return [item]
    for pattern in (r"(.+)[#(]([^#(]+?)\)?", r"(.+?)[\s_-]+([A-Za-z]+)"):
        found = re.fullmatch(pattern, item[:200].strip()) if not re.search("[:=]", item) else None
        if found and is_polarity(clean_label(found[2])) and not is_degree(found[1].lower()):
            return [found[1].strip(), found[2].strip()]
    return [part.strip() for part in re.split(r"[:=](?=[^:=]+$)", item)]
