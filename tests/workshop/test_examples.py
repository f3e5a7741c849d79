import pytest

from edge.errors import UserError
from edge.workshop.examples import read_examples

STARTER = [("en", "de"), ("en", "fr"), ("en", "ro")]
PAIRS = [
    ("The wind is strong, and it is cold.", "Der Wind ist stark, und es ist kalt."),
    ("The door is green.", "Die Tür ist grün."),
]
(A, B), (C, D) = PAIRS


@pytest.fixture
def read(tmp_path):
    def read(text, references=None, directions=STARTER, saved_as="utf-8", **options):
        (tmp_path / "test").write_bytes(text.encode(saved_as))
        if references is not None:
            (tmp_path / "references").write_bytes(references.encode(saved_as))
        other = None if references is None else tmp_path / "references"
        return read_examples(tmp_path / "test", other, directions, **options)

    return read


@pytest.mark.parametrize("saved_as", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        f"{A}\t{B}\n{C}\t{D}",
        f"# our sentences\r\n\r\n{A} \t {B}\t\r\n\t\r\n{C}\t{D}\r\n",
        f'source,reference\n"{A}","{B}"\n{C},{D}\n,\n',
        f"sep=;\n{A};{B}\n{C};{D}\n",
        f"Test set\nNo;Deutsch;English;Note\n1;{B};{A};\n2;{D};{C};new\n",
        f'en\tde\n{A}\t"{B[:19]}\n{B[20:]}"\nen\tde\n{C}\t{D}\n',
    ],
)
def test_a_table_is_read_as_people_save_it(read, text, saved_as):
    assert read(text, saved_as=saved_as) == (("en", "de"), PAIRS)


def test_a_sentence_may_leave_its_quote_open(read):
    rows = [(f'"{A}', f'"{B}'), (f'{C}" she said.', f'{D}" sagte sie.')]
    assert read("\n".join(map("\t".join, rows)))[1] == rows


def test_two_files_are_read_line_by_line(read):
    assert read(f"{A}\n\n{C}\n\n\n", f"{B}\r\n\r\n{D}") == (("en", "de"), PAIRS)


def test_the_language_of_the_references_chooses_the_pair(read):
    assert read(f"{C}\tLa porte est verte et la maison est petite.")[0] == ("en", "fr")
    scripts = [("en", "zh"), ("en", "zh-Hant")]
    assert read(f"{C}\t這個門是綠色的。", None, scripts, "big5", encoding="big5")[0] == scripts[1]


@pytest.mark.parametrize(
    ("text", "references", "cause"),
    [
        ("", None, "no sentences"),
        ("source\treference\n", None, "no sentences"),
        ("\n", "\n", "no sentences"),
        (f"{C}\n{C}\n", None, "line 1: it needs a source and a reference.*--reference"),
        (f"{A}\t{B}\n{C}\t\n", None, "line 2: it needs a source and a reference"),
        (f"{C},{D}\n{A},{B}\n", None, "line 2: it has too many cells"),
        (f"{A}\t{B}\n{C}\x07\t{D}", None, "line 2: this is not plain text"),
        (f"{A}\n{C}\n", f"{B}\n", "has 2 lines and .* has 1"),
        (f"{A}\n{C}\n", f"\n{D}\n", "references, line 1: it is empty"),
        (f"{C}\t门是绿色的。", None, "Give --pair: one of en-de, en-fr, en-ro"),
        (f"en\tde\tfr\n{C}\t{D}\tLa porte est verte.", None, "Give --pair"),
    ],
)
def test_a_mistake_is_named(read, text, references, cause):
    with pytest.raises(UserError, match=cause):
        read(text, references)


@pytest.mark.parametrize("directions", [STARTER, STARTER[:1]])
def test_swapped_columns_are_not_scored(read, directions):
    with pytest.raises(UserError, match="from de to en"):
        read(f"{B}\t{A}", directions=directions)
