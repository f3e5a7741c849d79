"""Tags inside a cue's sentence: hidden from the model, and put back around the same words.

The pipeline carries a stand-in such as <t0> through as it does any code. That harms the sentence
where tags are many or cut a word, so those are taken out and spread over the translation instead.
"""

import re
from bisect import bisect_left
from itertools import accumulate

from edge.documents.wrapping import width, words

TAG = re.compile(r"<(?:/?[A-Za-z][^<>]{0,200}+|\d[\d:.]{4,14}+)>|\{(?:\\|[A-Za-z]:)[^{}]{0,200}+\}")

_MOST_CARRIED = 4
_MARK = "\ufdd0"  # a noncharacter, which holds a tag's place while the text is wrapped and escaped
_RUN = re.compile(rf"((?:{TAG.pattern})++)")
_STAND_IN = re.compile(r"( ?)<t(\d)>( ?)")
_PAIRED = re.compile(r"<(/?)([A-Za-z]++)")


class InnerTags:
    def __init__(self, source: str) -> None:
        parts = _RUN.split(source.replace(_MARK, ""))
        self._tags, self._texts = parts[1::2], parts[::2]
        self._placed = self._tags
        self._carried = len(self._tags) <= _MOST_CARRIED and not any(
            re.search(r"<\d", tag) or (_is_spelling(before[-1:]) and _is_spelling(after[:1]))
            for before, tag, after in zip(self._texts, self._tags, self._texts[1:], strict=False)
        )
        if self._carried:
            parts[1::2] = [f"<t{index}>" for index in range(len(self._tags))]
        self.text = " ".join("".join(parts if self._carried else self._texts).split())

    def place(self, translation: str) -> str:
        """The translation with a mark for each tag. `reveal` then turns the marks into the tags."""
        translation = " ".join(translation.replace(_MARK, "").split())
        self._placed = self._tags
        if not self._tags:
            return translation
        order = [int(found[2]) for found in _STAND_IN.finditer(translation)]
        if not self._carried or sorted(order) != list(range(len(self._tags))):
            return self._spread(_STAND_IN.sub(r"\1\3", translation))
        if _nesting(moved := [self._tags[index] for index in order]) == _nesting(self._tags):
            self._placed = moved
        else:
            order.sort()
        indexes = iter(order)
        return _STAND_IN.sub(lambda found: self._mark(found, next(indexes)), translation).strip()

    def reveal(self, text: str) -> str:
        tags = iter(self._placed)
        return re.sub(_MARK, lambda _: next(tags), text)

    @staticmethod
    def width(text: str) -> int:
        return width(text.replace(_MARK, ""))

    def _mark(self, found: re.Match[str], index: int) -> str:
        """An opening tag touches the word after it, and a closing tag the word before it."""
        following = found.string[found.end() : found.end() + 1]
        space = " " if found[1] or found[3] else ""
        if self._tags[index].startswith("</"):
            return _MARK + ("" if following in tuple(".,;:!?") else space)
        return space + _MARK

    def _spread(self, translation: str) -> str:
        """Each tag stands as far through the translation as it stood through the source."""
        parts = words(translation) or [""]
        starts = [0, *accumulate(map(len, parts))]
        *offsets, total = accumulate(map(len, self._texts))
        marks = [0] * len(starts)
        for offset in offsets:
            ideal = offset * starts[-1] / max(1, total)
            at = min(bisect_left(starts, ideal), len(parts))
            marks[at - (at > 0 and ideal - starts[at - 1] < starts[at] - ideal)] += 1
        return "".join(_MARK * n + part for n, part in zip(marks, [*parts, ""], strict=True))


def _is_spelling(letter: str) -> bool:
    return letter.isalnum() and width(letter) == 1


def _nesting(runs: list[str]) -> list[str]:
    """The tags that are left when each that closes the one before it is cancelled with it."""
    left: list[str] = []
    for slash, name in _PAIRED.findall("".join(runs).lower()):
        if slash and left[-1:] == [name]:
            left.pop()
        else:
            left.append(slash + name)
    return left
