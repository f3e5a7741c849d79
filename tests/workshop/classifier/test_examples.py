from pathlib import Path

import pytest

from edge.errors import UserError
from edge.workshop.classifier.examples import Example, read_examples
from edge.workshop.classifier.labels import sort_examples

ROWS = [("风很大, 请注意", "safe"), ("Calm sea", "safe"), ("Go away", "rude words")]
PLAIN = "text\tlabel\n风很大, 请注意\tsafe\nCalm sea\tsafe\nGo away\trude words\n"


def read(tmp_path, content, **options):
    path = tmp_path / "examples.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return [(example.text, example.label) for example in read_examples(path, **options)]


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        PLAIN.encode("utf-16"),
        PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
        PLAIN.partition("\n")[2],
        "safe\t风很大, 请注意\nsafe\tCalm sea\nrude words\tGo away",
        "sep=;\nExamples;;\n;;\n" + PLAIN.replace("\t", ";").replace("\n", ";\n") + ";;\n",
        PLAIN.replace("Go away", "text\tlabel\n\n# second part\nGo away"),
        ',Category,TEXT\n1, Safe ,"风很大, 请注意"\n2,SAFE.,Calm sea\n3,Rude_Words,"Go away"\n',
    ],
)
def test_reads_tables_as_they_are_saved(tmp_path, content):
    assert read(tmp_path, content) == ROWS


def test_takes_named_columns_and_a_named_encoding(tmp_path):
    content = PLAIN.replace("text", "Body").replace("label", "Verdict").encode("gb18030")
    options = {"encoding": "gb18030", "text_column": "body", "label_column": "verdict"}
    assert read(tmp_path, content, **options) == ROWS


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        ("", "needs a header row"),
        ("a,b,c\n1,2,3\n", "needs a header row"),
        ("text,label\nHello, you,safe\n", "line 2: it has too many columns"),
        ("text,label\nfine,safe\nunlabelled,\n", "line 3: it needs a text and a label"),
        ('text,label\n"open,safe\n', "line 2: a quote is not closed"),
    ],
)
def test_names_the_fault(tmp_path, content, fault):
    with pytest.raises(UserError, match=fault):
        read(tmp_path, content)


def sort(labels, extra=(), harmless=(), renamed=None):
    rows = [(f"{word} {'x' * n}", label) for n, label in enumerate(labels) for word in "abcde"]
    examples = [Example(line, *row) for line, row in enumerate([*rows, *extra], 1)]
    return sort_examples(examples, Path("examples.csv"), harmless, renamed or {})


def test_labels_become_categories_with_ascii_names():
    lessons = sort(["0", "safe", "1", "暴力"], renamed={"1.0": "Offensive"})
    assert len(lessons.harmless) == 10
    assert list(lessons.categories) == ["Offensive", "%E6%9A%B4%E5%8A%9B"]
    assert list(sort(["0", "1"], harmless=["1"]).categories) == ["0"]


def test_repeats_count_once_and_contradictions_are_named():
    extra = [("A", "safe"), ("new", "safe"), ("New", "rude"), ("42", "rude")]
    lessons = sort(["safe", "rude"], extra)
    assert (len(lessons.harmless), lessons.left_out) == (5, [12, 13, 14])


@pytest.mark.parametrize(
    ("arguments", "fault"),
    [
        ((["good", "bad"],), "give --harmless LABEL"),
        ((["safe"],), "and of text to refuse"),
        ((["good", "bad"], (), ["fine"]), "has the label 'fine'. It has: 'bad', 'good'"),
        ((["safe", "rude"], [("typo", "rdue")]), "line 11: 'rdue' needs at least 5"),
        ((["safe", "暴" * 9],), "too long for an error line"),
        ((["safe", *map(str, range(1, 34))],), "over 32 categories"),
    ],
)
def test_labels_that_cannot_make_a_classifier(arguments, fault):
    with pytest.raises(UserError, match=fault):
        sort(*arguments)
