import numpy as np
import pytest

from edge.workshop.classifier.head import choose_threshold, fit_head, judge


def clusters(classes, seed):
    """Each text is one window, near its class's corner."""
    noise = np.random.default_rng(seed).normal(size=(len(classes), 1, 20))
    return noise + 5 * np.eye(20)[classes][:, None] + 100


def test_learns_categories_of_unequal_size():
    classes = np.repeat([0, 1, 2], [300, 40, 10])
    fit = fit_head(clusters(classes, 0), classes)
    scores, categories = np.array([judge(fit.rows, text) for text in clusters(classes, 1)]).T
    assert (np.where(scores > 0.5, categories, 0) == classes).mean() > 0.98


def test_held_out_scores_do_not_flatter_a_head_that_learnt_noise():
    classes = np.repeat([0, 1], 60)
    texts = np.random.default_rng(0).normal(size=(120, 1, 200))
    fit = fit_head(texts, classes)
    learnt = np.array([judge(fit.rows, text)[0] for text in texts])
    assert ((learnt > 0.5) == classes).mean() > 0.8
    assert ((fit.held_out.scores > 0.5) == classes).mean() < 0.65


def test_a_text_scores_as_its_worst_window():
    rows = np.array([[1.0, 0.0], [-1.0, 0.0]])
    score, category = judge(rows, np.array([[0.0], [-9.0], [1.0]]))
    assert (score, category) == (pytest.approx(1, abs=1e-3), 2)


def test_the_threshold_keeps_the_rate_in_every_group():
    easy, hard = np.linspace(0, 0.3, 5000), np.linspace(0, 0.9, 200)
    assert (hard > choose_threshold([easy, hard], 0.01)).sum() == 2
    assert (hard > choose_threshold([easy, hard], 0)).sum() == 0
    assert choose_threshold([easy], 0.01) == 0.5
    assert choose_threshold([np.ones(3)], 0.01) < 1


def test_harmless_windows_of_harmful_texts_are_not_learnt_as_harmful():
    classes = np.repeat([0, 1], 60)
    filler = clusters(np.zeros(3 * len(classes), int), 1).reshape(len(classes), 3, -1)
    held_out = fit_head(np.concatenate([clusters(classes, 0), filler], axis=1), classes).held_out
    assert ((held_out.scores > 0.5) == classes).mean() > 0.95
