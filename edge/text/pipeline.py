"""One line of text to its translation: split, protect, translate, check, repair."""

from collections.abc import Generator
from dataclasses import dataclass

import sentencex

from edge.engine.inference import Hypotheses, Inference, Leg
from edge.engine.profiles import Profile
from edge.text.glossary import Glossary


@dataclass(frozen=True)
class Plan:
    """Everything but the text that decides a translation."""

    route: tuple[Leg, ...]
    profile: Profile
    glossary: Glossary | None = None


@dataclass(frozen=True)
class Translated:
    text: str
    fallbacks: tuple[str, ...] = ()  # one ASCII word for each sentence that needed one


def translate_line(line: str, plan: Plan) -> Generator[Inference, Hypotheses, Translated]:
    """Yields each model call that it needs and is sent the answer. Raises RequestError."""
    if not line.strip():
        return Translated(line)
    for leg in plan.route:
        parts = []
        for sentence in sentencex.segment(leg.pair.source, line):
            hypotheses = yield Inference(leg, sentence.strip(), plan.profile.first)
            parts.append(hypotheses[0].text)
        line = " ".join(parts)
    return Translated(line)
