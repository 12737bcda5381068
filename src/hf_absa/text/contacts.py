"""Phone numbers, e-mail addresses and other long numbers, which identify people."""

import re

# Seven digits of any script, however they are grouped. A date, with its two like separators, is not one.
_CONTACT = re.compile(
    r"(?<![\w.+%-])[\w.+%-]+@[\w-]+(?:\.[\w-]+)+"
    r"|(?P<date>(?<![\d./-])(?:\d\d?([./-])\d\d?\2\d{4}|\d{4}([./-])\d\d?\3\d\d?)(?![./-]?\d))"
    r"|\+?\(?\d(?:[ ().\u2010-\u2015/-]{0,2}\d){6,}"
)


def mask_contacts(text: str, mask: str = " ") -> str:
    """Replace each contact in the text.

    >>> mask_contacts("Since 12/03/2024. Call +880 1711-223344 or a@b.org", "#")
    'Since 12/03/2024. Call # or #'
    """
    return _CONTACT.sub(lambda found: found["date"] or mask, text)


def has_contact(text: str) -> bool:
    return any(not found["date"] for found in _CONTACT.finditer(text))
