"""Fits the head, a softmax regression against the harmless class, and sets its threshold."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

FOLDS = 5
HARMLESS = 0  # the class; categories count from 1
LEAST_THRESHOLD = 0.5  # text that is likelier harmless than not always passes

_PENALTIES = (3.0, 10.0, 30.0, 100.0, 300.0, 1000.0)
_STEPS = 40
_MOMENTUM = 0.7


class Verdicts(NamedTuple):
    scores: Floats
    categories: Integers


class Fit(NamedTuple):
    rows: Floats  # for each category, its weights and then its bias
    held_out: Verdicts  # each text's, from a head that had not seen it


def fit_head(texts: Sequence[Floats], classes: Integers) -> Fit:
    """Each text is the vectors of its windows.

    A label does not say which window earned it. So a draft learns from each text's mean, and
    points out the worst window of each harmful text. The head learns from those, and from every
    window of the harmless texts.
    """
    folds = _folds(classes)
    means = np.array([text.mean(axis=0) for text in texts])
    attempts = (_drafts(means, classes, folds, penalty) for penalty in _PENALTIES)
    _, penalty, drafts = min(attempts, key=lambda attempt: attempt[0])
    heads = []
    for fold, draft in enumerate(drafts):
        learnt = [at for at in range(len(texts)) if folds[at] != fold]
        windows = [
            texts[at] if classes[at] == HARMLESS else texts[at][[_worst(draft, texts[at])]]
            for at in learnt
        ]
        labels = classes[learnt].repeat([len(each) for each in windows])
        heads.append(_regress(np.concatenate(windows), labels, penalty))
    verdicts = [judge(heads[fold], text) for fold, text in zip(folds, texts, strict=True)]
    scores, categories = map(np.array, zip(*verdicts, strict=True))
    # Their mean has learnt from every text, and scores on the scale that was measured.
    return Fit(np.mean(heads, axis=0), Verdicts(scores, categories))


def judge(rows: Floats, text: Floats) -> tuple[float, int]:
    """The score and class of the worst window, as the worker gives them."""
    worst = _probabilities(rows, text)[_worst(rows, text)]
    return float(1 - worst[HARMLESS]), int(worst[1:].argmax()) + 1


def choose_threshold(harmless_groups: Sequence[Floats], false_alarms: float) -> float:
    """The lowest, to four places, that refuses no more than that share of any group's scores."""
    limits = [np.sort(scores)[-1 - int(false_alarms * len(scores))] for scores in harmless_groups]
    return min(math.ceil(max(LEAST_THRESHOLD, *limits) * 1e4) / 1e4, 0.9999)


def _drafts(
    vectors: Floats, classes: Integers, folds: Integers, penalty: float
) -> tuple[float, float, list[Floats]]:
    """The loss on held-out texts, the penalty, and a head for each fold that has not seen it."""
    heads, chances = [], np.empty(len(vectors))
    for fold in range(FOLDS):
        held = folds == fold
        heads.append(_regress(vectors[~held], classes[~held], penalty))
        chances[held] = _probabilities(heads[-1], vectors)[held, classes[held]]
    return -float(_balance(classes) @ np.log(chances + 1e-12)), penalty, heads


def _worst(rows: Floats, text: Floats) -> int:
    return int(_probabilities(rows, text)[:, HARMLESS].argmin())


def _folds(classes: Integers) -> Integers:
    """Each class is spread evenly, the same way on every run."""
    shuffled = np.random.default_rng(0).permutation(len(classes))
    folds = np.empty_like(classes)
    folds[shuffled[classes[shuffled].argsort(kind="stable")]] = np.arange(len(classes)) % FOLDS
    return folds


def _balance(classes: Integers) -> Floats:
    """Harmless text weighs as much as the rest, however much of each the operator had."""
    harmless = classes == HARMLESS
    share = float(np.mean(harmless))
    return np.where(harmless, 0.5 / share, 0.5 / (1 - share))


def _regress(vectors: Floats, classes: Integers, penalty: float) -> Floats:
    centre, spread = vectors.mean(axis=0), vectors.std(axis=0) + 1e-6
    standard = (vectors - centre) / spread
    terms = np.column_stack([standard, np.ones(len(vectors))])
    weighted = terms.T * _balance(classes)
    wanted = np.eye(classes.max() + 1)[classes]
    penalties = np.append(np.full(len(centre), penalty), 0)
    # The curvature is never above this, so one inverse serves every step (Böhning's bound).
    step = np.linalg.inv(weighted @ terms / 2 + np.diag(penalties))
    rows = previous = np.zeros((classes.max(), terms.shape[1]))
    for _ in range(_STEPS):
        ahead = rows + _MOMENTUM * (rows - previous)
        errors = (_probabilities(ahead, standard) - wanted)[:, 1:]
        previous, rows = rows, ahead - ((weighted @ errors).T + penalties * ahead) @ step
    slopes = rows[:, :-1] / spread
    return np.column_stack([slopes, rows[:, -1] - slopes @ centre])


def _probabilities(rows: Floats, vectors: Floats) -> Floats:
    logits = np.column_stack([np.zeros(len(vectors)), vectors @ rows[:, :-1].T + rows[:, -1]])
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    probabilities: Floats = odds / odds.sum(axis=1, keepdims=True)
    return probabilities
