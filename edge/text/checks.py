"""Checks on the prose of an answer: whole, once, and really translated."""

import re
import unicodedata
from collections import Counter

from edge.engine.inference import Hypothesis
from edge.packs.manifest import Pair
from edge.text.alphabet import Alphabet
from edge.text.scripts import UNSPACED, has_words, is_east_asian, is_unspaced, weight
from edge.text.spelling import UNKNOWN, mend_unknown
from edge.text.unmasking import Fault

# A translation's weight lies between these multiples of its source's, give or take a slack that
# lets short labels vary more. Lengths vary more between scripts than within one.
_BOUNDS, _EAST_ASIAN_BOUNDS = (0.65, 1.6), (0.55, 2.8)
_LEAST_WITH_A_CLAUSE_MISSING = 0.78
_SLACK_BELOW, _SLACK_ABOVE = 8, 14
_MOST_FOR_A_LABEL = 4
# These take more letters than English to say the same thing.
_WORDINESS = dict.fromkeys(("de", "fr", "ro", "es", "it", "pt", "nl"), 1.15)

_CLAUSE_MARK = re.compile(r"[,;:(]|[.!?] \S| [-–—] ")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_WORD = re.compile(rf"[{UNSPACED}]|[^\W\d_{UNSPACED}]+")
_STUTTER = re.compile(r"([^\d.…]{1,12}?)\1{3,}")
_MODEL_TOKEN = re.compile(r"</?[a-z_]+\d*>|>>\w+<<|▁")
_SMALL_WORDS = {
    language: frozenset(words.split())
    for language, words in {
        "en": "the of and is are was were with from that this not for to has have or be it",
        "de": "der die das den dem des und ist sind mit von nicht für zu ein eine oder auf im aus",
        "fr": "le la les des du de et est sont avec pas pour une un ou dans en sur au à",
        "ro": "şi și este sunt cu nu pentru sau din în pe de la un o care să au",
    }.items()
}
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{3,}")
_DAYS = "monday tuesday wednesday thursday friday saturday sunday"
_CALENDAR = frozenset(_DAYS.split())
_LOWER_WORD = re.compile(r"\b[a-z]{3,}\b")


def readable_text(hypothesis: Hypothesis, target: str, alphabet: Alphabet) -> str:
    """The text of a hypothesis that is complete, and holds nothing but text."""
    if hypothesis.cut:
        raise Fault("cut")
    text = hypothesis.text
    if UNKNOWN in text:
        text = mend_unknown(text, target, alphabet)
    elif hypothesis.unknown:
        raise Fault("unknown")
    if UNKNOWN in text or "\ufffd" in text or _MODEL_TOKEN.search(text):
        raise Fault("unknown")
    text = " ".join(text.split())
    if not text.isprintable() and any(
        unicodedata.category(character) in ("Cc", "Co", "Cs", "Cn") for character in text
    ):
        raise Fault("unknown")
    return text


def check_prose(text: str, source: str, pair: Pair) -> None:
    """Both texts hold slots, so that protected text counts for nothing."""
    if not has_words(text):
        raise Fault("empty")
    _check_length(text, source, pair)
    if _loops(text, source):
        raise Fault("loop")
    if _is_other_language(text, source, pair.target):
        raise Fault("language")
    if _lost_names(text, source) >= 4:
        raise Fault("unrelated")


def _check_length(text: str, source: str, pair: Pair) -> None:
    expected = weight(source) * _WORDINESS.get(pair.target, 1) / _WORDINESS.get(pair.source, 1)
    least, most = _BOUNDS
    if is_east_asian(pair.source) or is_east_asian(pair.target):
        least, most = _EAST_ASIAN_BOUNDS
    elif len(_CLAUSE_MARK.findall(text)) < len(_CLAUSE_MARK.findall(source)):
        least = _LEAST_WITH_A_CLAUSE_MISSING
    if weight(text) < least * expected - _SLACK_BELOW:
        raise Fault("short")
    if weight(text) > most * expected + _SLACK_ABOVE:
        raise Fault("long")


def _lost_names(text: str, source: str) -> int:
    """How many names an English sentence has, if its translation has a trace of none of them.

    A model that loses the thread writes a fluent sentence about something else.
    """
    names = {name.lower() for name in _NAME.findall(source)} - _CALENDAR
    is_title = 2 * len(names) > source.count(" ")
    if is_title or " the " not in source or not _LOWER_WORD.search(text) or _UNSPACED.search(text):
        return 0
    lowered = text.lower()
    return 0 if any(name[:4] in lowered for name in names) else len(names)


def _is_other_language(text: str, source: str, target: str) -> bool:
    """A model of several languages can be talked into the wrong one, and any model may copy."""
    words = set(_WORD.findall(text))
    if is_unspaced(target):
        return not _UNSPACED.search(text) and len(set(_LOWER_WORD.findall(text))) > 2
    if target not in _SMALL_WORDS or words & _SMALL_WORDS[target]:
        return False
    new = words - set(_WORD.findall(source))
    return any(len(new & small) > 1 or len(words & small) > 2 for small in _SMALL_WORDS.values())


def _loops(text: str, source: str) -> bool:
    words, source_words = _WORD.findall(text.lower()), _WORD.findall(source.lower())
    if len(set(source_words)) == len(source_words) and _is_said_twice(words):
        return True
    if _STUTTER.search(text) and not _STUTTER.search(source) and _most(source_words, 1) < 3:
        return True
    phrase = 6 if _UNSPACED.search(text) else 3
    return _most(words, phrase) > _most(source_words, 1) + 1


def _is_said_twice(words: list[str]) -> bool:
    half = len(words) // 2
    return len("".join(words)) > 5 and words[:half] == words[half:]


def _most(words: list[str], length: int) -> int:
    """How often the commonest phrase of this many words occurs."""
    phrases = Counter(zip(*(words[skip:] for skip in range(length)), strict=False))
    return max(phrases.values(), default=0)


def is_doubtful(text: str, source: str) -> bool:
    """Whether to look for a better answer. Names and loan words make these signs unsure."""
    if weight(text) > _MOST_FOR_A_LABEL * weight(source):
        return True
    if _lost_names(text, source) >= 2:
        return True
    words = set(_LOWER_WORD.findall(source))
    copied = words & set(_LOWER_WORD.findall(text))
    return len(words) >= 2 and len(copied) >= 0.75 * len(words)
