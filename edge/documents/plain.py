"""Plain text. A hard-wrapped paragraph is translated whole; any other line keeps its place."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice, pairwise
from typing import NamedTuple

from edge.documents.decoding import Line
from edge.documents.pieces import Passage, Piece
from edge.documents.wrapping import ends_sentence, fill, unwrap, width, words
from edge.text.layout import split_margins
from edge.text.scripts import has_words

_MAX_PARAGRAPH = 500  # lines
_WRAPPED_WIDTHS = range(30, 133)
_FULL = 0.8  # of the widest line: people wrap by eye too
_TABLE_ROW = re.compile(r"[\t|│]|[^.!?\s] {3}|[\x00-\x1f\x7f]")
_LABEL = re.compile(r"[^\W\d][\w./-]{0,20}(?: [\w./-]{1,20}){0,2}(?:: |：| ?= ?)")
_LOG_ENTRY = re.compile(r"\[|\d{4}[-/]\d\d[-/]\d\d[ T]\d|\d\d:\d\d:\d\d|(?:INFO|WARN|ERROR)")
_OPENS_SENTENCE = re.compile(
    r"(?:The|An?|This|These|There|It|We|You|They|Please|Do|All|If|Der|Die|Das|Les?|Bitte) "
)
_NEEDS_MORE = re.compile(r"\b(?:the|an?|of|to|and|or|in|at|for|with|from|by|is|are|der|die|und)$")


class _Row(NamedTuple):
    number: int
    lead: str  # indentation and any list marker
    body: str
    tail: str

    @property
    def width(self) -> int:
        return width(self.lead + self.body)

    @property
    def hanging_lead(self) -> str:
        """What stands before this row's next line: its quote marks, and spaces for the rest."""
        return re.sub(r"[^\s>]", " ", self.lead)


def read_lines(lines: Iterable[Line]) -> Iterator[Piece]:
    """One line out for each line in."""
    for line in lines:
        yield Passage(line.number, [line.text], _as_line)


def read_paragraphs(lines: Iterable[Line]) -> Iterator[Piece]:
    for worded, run in groupby(lines, key=lambda line: bool(line.text.strip())):
        if not worded:
            yield from (line.text + "\n" for line in run)
            continue
        while rows := [_Row(n, *split_margins(text)) for n, text, _ in islice(run, _MAX_PARAGRAPH)]:
            yield from map(_passage, _paragraphs(rows))


def _as_line(translations: Sequence[str], _target: str) -> str:
    return translations[0] + "\n"


def _passage(rows: list[_Row]) -> Passage:
    first, last = rows[0], rows[-1]

    def render(translations: Sequence[str], _target: str) -> str:
        lines = list(translations)
        if len(rows) > 1:
            columns = max(_WRAPPED_WIDTHS.start, *(row.width for row in rows))
            lines = fill(lines[0], columns - max(width(first.lead), width(last.lead)))
        return first.lead + f"\n{last.lead}".join(lines) + last.tail + "\n"

    text = unwrap([row.body for row in rows])
    return Passage(first.number, [text], render)


def _paragraphs(rows: list[_Row]) -> Iterator[list[_Row]]:
    """Wrapped sentences. Where one ends at the end of a full line, the paragraph goes on."""
    paragraph: list[_Row] = []
    for sentence in (part for chain in _chains(rows) for part in _wrapped_parts(chain)):
        if len(paragraph) > 1 and _goes_on(paragraph, sentence[0]):
            paragraph += sentence
            continue
        if paragraph:
            yield paragraph
        paragraph = sentence
    yield paragraph


def _goes_on(paragraph: list[_Row], following: _Row) -> bool:
    last = paragraph[-1]
    columns = max(row.width for row in paragraph[-4:])
    return (
        ends_sentence(last.body)
        and columns in _WRAPPED_WIDTHS
        and _may_follow(last, following)
        and following.width <= columns / _FULL
        and _reach(last, following) > columns
    )


def _chains(rows: list[_Row]) -> Iterator[list[_Row]]:
    """Runs of rows with no sentence end and no sign of a list or a table between them."""
    chain = [rows[0]]
    for row, following in pairwise(rows):
        if ends_sentence(row.body, following.body) or not _may_follow(row, following):
            yield chain
            chain = []
        chain.append(following)
    yield chain


def _may_follow(row: _Row, following: _Row) -> bool:
    if row.body.endswith((":", "：")) and not following.body[:1].islower():
        return False
    if not (has_words(row.body) and any(map(str.isalnum, following.body))) or "#" in row.lead:
        return False
    if _TABLE_ROW.search(row.body) or _TABLE_ROW.search(following.body):
        return False
    unfinished = _NEEDS_MORE.search(row.body[-8:])
    labelled = _LABEL.match(following.body) and (
        _LABEL.match(row.body) or not following.body[0].islower()
    )
    if not unfinished and (labelled or _LOG_ENTRY.match(following.body)):
        return False
    indented_start = not following.lead and ">" not in row.lead
    return indented_start or following.lead == row.hanging_lead


def _wrapped_parts(chain: list[_Row]) -> Iterator[list[_Row]]:
    """Parts a chain where a line is too short, or too complete, to have been wrapped."""
    columns = max(row.width for row in chain)
    closed = ends_sentence(chain[-1].body) or chain[-1].body.endswith((":", "："))
    opened = chain[0].body[:1].isupper()
    part = [chain[0]]
    for row, following in pairwise(chain):
        full = columns in _WRAPPED_WIDTHS and _reach(row, following) > columns * _FULL
        if following.body[0].islower():
            wrapped = (closed and " " in row.body and (opened or full)) or (opened and full)
        else:
            wrapped = closed and full and not _OPENS_SENTENCE.match(following.body)
        if not (wrapped or ((closed or opened) and _NEEDS_MORE.search(row.body[-8:]))):
            yield part
            part = []
        part.append(following)
    yield part


def _reach(row: _Row, following: _Row) -> int:
    """The row's width, had the next word been put on it."""
    return row.width + 1 + width(words(following.body[:80])[0].rstrip())
