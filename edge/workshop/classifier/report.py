"""What the operator reads before switching a classifier on."""

from collections.abc import Mapping

from edge.workshop.classifier.head import HARMLESS, Floats, Integers, Verdicts, choose_threshold
from edge.workshop.classifier.labels import Lessons

_OTHER_RATES = (0.001, 0.01, 0.02, 0.05, 0.1)
_LINES_NAMED = 10


def write_report(
    lessons: Lessons,
    classes: Integers,
    held_out: Verdicts,
    harmless: Mapping[str, Floats],
    false_alarms: float,
) -> str:
    """`harmless` holds the scores of each group of texts that should pass."""
    groups = list(harmless.values())
    threshold = choose_threshold(groups, false_alarms)
    refused, harmful = held_out.scores > threshold, classes != HARMLESS
    kinds = [
        (name, classes == number, refused & (held_out.categories == number))
        for number, name in enumerate(lessons.categories, 1)
    ]
    by_category = [["category", "examples", "precision", "recall"]]
    for name, truth, given in (*kinds, ("any", harmful, refused)):
        right = (truth & given).sum()
        shares = _share(right, given.sum()), _share(right, truth.sum())
        by_category.append([name, str(truth.sum()), *shares])

    by_threshold = [["threshold", "recall", *(f"refused: {name}" for name in harmless)]]
    for each in sorted({threshold, *(choose_threshold(groups, rate) for rate in _OTHER_RATES)}):
        title = f"{each:.4f}" + (" (chosen)" if each == threshold else "")
        scored = (held_out.scores[harmful], *groups)
        by_threshold.append([title, *(_share((s > each).sum(), len(s)) for s in scored)])

    parts = ["Each text was scored by a head that had not seen it."]
    parts += [_table(by_category), _table(by_threshold)]
    if (count := sum(map(len, groups))) * false_alarms < 1:
        parts.append(
            f"{count} harmless texts are too few to show {100 * false_alarms:g}% false alarms, "
            "so expect more. Give --ordinary a file of everyday traffic."
        )
    if lessons.left_out:
        lines = ", ".join(map(str, lessons.left_out[:_LINES_NAMED]))
        more = len(lessons.left_out) - _LINES_NAMED
        lines += f" and {more} more" if more > 0 else ""
        parts.append(f"Left out, for having no word or two different labels: lines {lines}.")
    return "\n\n".join(parts)


def _share(part: int, whole: int) -> str:
    return f"{part / whole:.1%}" if whole else "-"


def _table(rows: list[list[str]]) -> str:
    first, *others = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join(
        "  ".join([title.ljust(first), *map(str.rjust, cells, others)]) for title, *cells in rows
    )
