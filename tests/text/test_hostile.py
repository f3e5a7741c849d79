"""The promise, against a model that drops, doubles and invents, and against awkward input."""

import random
import re
from collections import Counter

import pytest

from edge.engine.inference import Hypothesis
from edge.errors import Code, RequestError
from tests.text.fakes import drive, han, plan, shout
from tests.text.samples import HOSTILE_UNITS, hostile_line

WORDS = "pump valve holds sends north cargo river light opens steel water before under".split()  # noqa: SIM905
VALUES = (
    *("1", "17", "19", "-42", "0.0005", "1,499.50", "2005", "85%", "14:35", "03:05:09", "-18.5 °C"),
    *("X1", "ZX2", "AX-99817", "8471.30.0100", "https://example.org/a?b=3", "{name}", "📦", "10³"),
)
INVENTIONS = (
    "7",
    "17",
    "19",
    "X1",
    "X2",
    "X9",
    "1",
    "-",
    "0",
    "５",
    "⁇",
    "</s>",
    "\n",
    "\x00",
    "\U000f0001",
)
ANY_VALUE = re.compile("|".join(map(re.escape, sorted([*VALUES, "TERM"], key=len, reverse=True))))


def random_line(rng):
    tokens = []
    for _ in range(rng.randint(1, 12)):
        tokens += [*rng.sample(WORDS, rng.randint(1, 3)), rng.choice([*VALUES, "dew point"])]
        tokens[-1] += rng.choice(["", "", "", ",", ";", "."])
    return " ".join(tokens)


def hostile(rng, honest, rate):
    def hypothesis(inference):
        tokens = re.findall(r"[A-Za-z\d]+|.", honest(inference))
        while tokens and rng.random() < rate:
            at = rng.randrange(len(tokens))
            tokens[at : at + 1] = rng.choice(
                [
                    [],
                    [tokens[at]] * 2,
                    [tokens[at], " ", tokens[at]],
                    [rng.choice(INVENTIONS), tokens[at]],
                ]
            )
        return Hypothesis("".join(tokens), cut=rng.random() < rate / 10)

    return lambda inference: [hypothesis(inference) for _ in range(inference.decoding.hypotheses)]


@pytest.mark.parametrize("rate", [0.5, 0.8, 0.95])
@pytest.mark.parametrize("route", ["en de", "en zh", "fr en zh"])
def test_every_value_arrives_once_or_the_line_fails(route, rate):
    def honest(inference):
        return han(inference) if inference.leg.pair.target == "zh" else shout(inference)

    route, answered = plan(*route.split(), terms={"dew point": "TERM"}), 0
    for seed in range(120):
        rng = random.Random(seed)
        line, calls = random_line(rng), []
        try:
            text = drive(line, route, hostile(rng, honest, rate), calls).text
        except RequestError as error:
            assert error.code is Code.MODEL
        else:
            answered += 1
            expected = ANY_VALUE.findall(line.replace("dew point", "TERM"))
            assert Counter(ANY_VALUE.findall(text)) == Counter(expected), (seed, line, text)
            assert not re.search(r"\d|⁇|</s>", ANY_VALUE.sub("", text)), (seed, line, text)
            assert not re.search(
                r"(?<![A-Z\d%}³📦])-(?!42|18\.5)\d", ANY_VALUE.sub(_digit, text)
            ), (seed, text)
            assert text.isprintable()
        assert len(calls) <= 10 * len(route.route) * len(line.split())
    assert answered > (100 if rate == 0.5 else 0)


def _digit(value):
    return "0" if value[0][0].isdigit() else "V"


@pytest.mark.parametrize("route", ["en de", "en zh", "zh en", "de en zh"])
def test_any_text_is_translated_or_refused_cleanly(route):
    rng = random.Random(route)
    pieces = [
        *HOSTILE_UNITS,
        *VALUES,
        *INVENTIONS[:-3],
        *WORDS,
        " ",
        "\u00ad",
        "¿",
        "…",
        "，",
        "\ud800",
        "月",
        "th",
    ]
    for _ in range(400):
        line = "".join(rng.choices(pieces, k=rng.randint(1, 12)))
        try:
            text = drive(line, plan(*route.split()), rng.choice([shout, han])).text
        except RequestError as error:
            assert error.code is Code.MODEL
        else:
            assert {c for c in text if not c.isprintable()} <= set(line), line


@pytest.mark.parametrize("unit", HOSTILE_UNITS)
def test_a_model_that_always_fails_costs_few_calls(unit):
    calls = []
    with pytest.raises(RequestError):
        drive(hostile_line(unit, 2000), plan(), lambda _: "", calls)
    assert len(calls) <= 40
