"""Finds the characters that a model can read and write."""

import string
from collections.abc import Collection
from typing import Any

_SPACE_MARK = "▁"
_ASCII = string.ascii_letters + string.digits + string.punctuation


def source_alphabet(tokenizer: Any, vocabulary: Collection[str]) -> str:
    """Characters that normalisation leaves alone, and that become tokens of the model."""
    known = set(vocabulary)

    def arrives(character: str) -> bool:
        pieces = tokenizer.encode(character, out_type=str)
        return known.issuperset(pieces) and tokenizer.decode_pieces(pieces) == character

    return _alphabet({c for c in _spelt(tokenizer, known) if arrives(c)})


def target_alphabet(tokenizer: Any | None, vocabulary: Collection[str]) -> str:
    """Characters that the model has a token for.

    A vocabulary that two tokenizers share also holds source pieces, which the model never learnt
    to write, so a pack with a target tokenizer of its own passes it.
    """
    known = set(vocabulary)
    if tokenizer is not None:
        return _alphabet(_spelt(tokenizer, known))
    return _alphabet({token for token in known if len(token) == 1} | _in_bytes(known))


def _spelt(tokenizer: Any, known: set[str]) -> set[str]:
    single = (token for token in known if len(token) == 1)
    return {c for c in single if tokenizer.piece_to_id(c) != tokenizer.unk_id()} | _in_bytes(known)


def _in_bytes(known: set[str]) -> set[str]:
    """Byte tokens can spell anything, but a model is only trusted with those of one byte."""
    return {character for character in _ASCII if f"<0x{ord(character):02X}>" in known}


def _alphabet(characters: set[str]) -> str:
    return "".join(sorted(characters - {_SPACE_MARK} | {" "}))
