"""The parts of a line that are kept as they are: indentation, list markers and column gaps."""

import re

_LIST_MARKER = (
    r"(?:[-*+•·‣◦▪–—]|>++|#{1,6}|\[[ xX]\]|\(?(?:\d{1,3}(?:\.\d{1,3}){0,4}|[a-z]|[ivx]{2,4})[.)]"
    r"|\(?[A-Z]\))\s++|[•·]|\d{1,3}[、）]|（\d{1,3}）"
)
_LEAD = re.compile(rf"\s*+(?:{_LIST_MARKER}){{0,3}}")
_GAP = re.compile(r"((?<!\s)\s*+\|\s++|(?<! ) *+[^\S \u00a0\u202f\u2009]\s*+| {3,}+\s*+)")


def split_margins(line: str) -> tuple[str, str, str]:
    """The indentation with any list marker, the text, and the trailing space."""
    lead = _LEAD.match(line)
    start = lead.end() if lead else 0
    body = line[start:].rstrip()
    return line[:start], body, line[start + len(body) :]


def split_columns(body: str) -> list[str]:
    """Cells at even places, and the gaps between them at odd ones."""
    return _GAP.split(body)
