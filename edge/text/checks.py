"""Checks on the prose of an answer: whole, once, and really translated."""

import re
import unicodedata
from collections import Counter

from edge.engine.inference import Hypothesis
from edge.packs.manifest import Pair
from edge.text.alphabet import Alphabet
from edge.text.scripts import UNSPACED, has_words, is_unspaced, weight
from edge.text.spelling import UNKNOWN, mend_unknown
from edge.text.unmasking import Fault

# A translation's weight lies between these multiples of its source's, give or take the slack,
# which lets short labels vary more. Chinese lengths vary more than European ones.
_LEAST, _LEAST_UNSPACED, _MOST = 0.75, 0.55, 1.8
_SLACK = 8, 14
_MOST_FOR_A_LABEL = 4

_UNSPACED = re.compile(f"[{UNSPACED}]")
_WORD = re.compile(rf"[{UNSPACED}]|[^\W\d_{UNSPACED}]+")
_STUTTER = re.compile(r"(\D{1,12}?)\1{3,}")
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
    size, source_size = weight(text), weight(source)
    least = _LEAST_UNSPACED if _UNSPACED.search(text + source) else _LEAST
    if size < least * source_size - _SLACK[0]:
        raise Fault("short")
    if size > _MOST * source_size + _SLACK[1] + (source_size if least == _LEAST_UNSPACED else 0):
        raise Fault("long")
    if _loops(text, source):
        raise Fault("loop")
    if _is_other_language(text, source, pair.target):
        raise Fault("language")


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
    words = set(_LOWER_WORD.findall(source))
    copied = words & set(_LOWER_WORD.findall(text))
    return len(words) >= 2 and len(copied) >= 0.75 * len(words)
