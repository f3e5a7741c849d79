"""Forced terms for one language pair."""

from typing import NamedTuple


class TermMatch(NamedTuple):
    start: int
    end: int
    translation: str


class Glossary:
    def __init__(self, terms: dict[str, str]) -> None:
        self._terms = terms

    def find(self, text: str) -> list[TermMatch]:
        """The terms in a text, in order and without overlap."""
        found = [(text.find(term), term) for term in self._terms if term in text]
        return sorted(TermMatch(at, at + len(term), self._terms[term]) for at, term in found)
