"""Forced terms for one language pair.

The index is one sorted list of `CAPITALS<tab>identity<tab>translation` in UTF-8. Bisection tells
whether any term starts with the words read so far, as a trie would, in a fraction of its memory.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from edge.text.glossary_words import Word, plain_spelling, split_words

_LONGEST_ACRONYM = 6
_LONGEST_SYMBOL = 3


class TermMatch(NamedTuple):
    start: int
    end: int
    translation: str


def term_identity(term: str) -> str:
    """Equal for two spellings of one term. It keeps its capitals only where they matter."""
    spelling = plain_spelling(term)
    return spelling if _case_matters(spelling) else spelling.lower()


def _case_matters(spelling: str) -> bool:
    """True of FOB, B/L and mW; not of HS Code, nor of DEW POINT in a list typed in capitals."""
    letters = sum(map(str.isalpha, spelling))
    if spelling.isupper():
        return letters <= (_LONGEST_SYMBOL + 1 if " " in spelling else _LONGEST_ACRONYM)
    return letters <= _LONGEST_SYMBOL and any(map(str.isupper, spelling[1:]))


def _encode(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


class Glossary:
    def __init__(self, terms: dict[str, str]) -> None:
        identities = ((term_identity(term), translation) for term, translation in terms.items())
        self._entries = sorted(
            _encode(f"{identity.upper()}\t{identity}\t{translation}")
            for identity, translation in identities
            if identity
        )

    @classmethod
    def merged(cls, glossaries: Iterable["Glossary"]) -> "Glossary":
        """All their terms, sharing their memory."""
        whole = cls({})
        whole._entries = sorted({entry for part in glossaries for entry in part._entries})
        return whole

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the terms, the same in every process, for cache keys."""
        import hashlib  # it loads OpenSSL, which a server without glossaries can do without

        digest = hashlib.blake2b(digest_size=12)
        for entry in self._entries:
            digest.update(entry + b"\xff")  # never a byte of UTF-8
        return digest.hexdigest()

    @property
    def size(self) -> int:
        return len(self._entries)

    def find(self, text: str) -> list[TermMatch]:
        """The terms in a text, in order. Of two that overlap, the longer wins, then the first."""
        words = split_words(text)
        found = [match for first in range(len(words)) for match in self._starting_at(words, first)]
        if len(found) < 2:
            return found
        taken = bytearray(len(text))
        kept = []
        for match in sorted(found, key=lambda match: match.start - match.end):
            # What is taken is no shorter than this match, so it would cover one of its ends.
            if not taken[match.start] and not taken[match.end - 1]:
                taken[match.start : match.end] = b"\1" * (match.end - match.start)
                kept.append(match)
        return sorted(kept)

    def _starting_at(self, words: list[Word], first: int) -> Iterator[TermMatch]:
        entries = self._entries
        written, at = "", 0
        for last in range(first, len(words)):
            word = words[last]
            written += word.gap + word.spelling if written else word.spelling
            capitals = _encode(written.upper())
            at = bisect_left(entries, capitals, at)
            if at == len(entries) or not entries[at].startswith(capitals):
                return
            translation = self._translation(written, capitals + b"\t", at)
            if translation is not None:
                yield TermMatch(words[first].start, word.end, translation)

    def _translation(self, written: str, key: bytes, at: int) -> str | None:
        """Chooses among the terms that are alike in capitals: CAN and can, Masse and Maße."""
        alike = {}
        while at < len(self._entries) and self._entries[at].startswith(key):
            _, identity, translation = (
                self._entries[at].decode(errors="surrogatepass").split("\t", 2)
            )
            alike[identity] = translation
            at += 1
        for identity in (written, written.lower()):
            if identity in alike:
                return alike[identity]
        if written.isupper():  # STRASSE does not lower to Straße
            return next((alike[identity] for identity in alike if identity.islower()), None)
        return None
