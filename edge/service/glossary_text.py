"""The text of a term list, in whatever encoding an editor or a spreadsheet saved it."""

import codecs
import re
from pathlib import Path

from edge.errors import UserError
from edge.text.glossary_words import INVISIBLE

MAX_FILE_BYTES = 16 << 20
MAX_TERM = 300  # characters; it also bounds the matcher's work at each word

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_LINE_END = re.compile(r"\r*\n|\r")
_NO_INVISIBLES = str.maketrans("", "", INVISIBLE)
_FORBIDDEN = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\ud800-\udfff\ufffd]")


def line_error(path: Path, line: int, fault: str) -> UserError:
    return UserError(f"{path}, line {line}: {fault}")


def read_lines(path: Path, declared: str) -> list[str]:
    """`declared` is the encoding of files that are not Unicode, or empty."""
    try:
        if path.exists() and not path.is_file():  # opening a pipe would stop the server's loop
            raise UserError(f"{path} is not a file.")
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None
    if len(data) > MAX_FILE_BYTES:
        raise UserError(f"{path} is over {MAX_FILE_BYTES >> 20} MB. Split it.")
    if data.startswith(_WORKBOOKS):
        raise UserError(f"{path} is a workbook or an archive. Save it as CSV UTF-8.")
    encoding = _encoding_of(data, declared)
    try:
        text = data.decode(encoding)
    except LookupError:
        raise UserError(f"--glossary-encoding: {declared!r} is not a text encoding.") from None
    except UnicodeDecodeError as error:
        line = len(_LINE_END.split(data[: error.start].decode(encoding, "replace")))
        advice = "Save it as UTF-8, or name its encoding: --glossary-encoding gb18030 or cp1252."
        raise line_error(path, line, f"this is not {encoding} text. {advice}") from None
    return _LINE_END.split(text.translate(_NO_INVISIBLES).removesuffix("\x1a"))


def _encoding_of(data: bytes, declared: str) -> str:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return encoding
    start = data[:4096]
    even, odd = start[::2].count(0), start[1::2].count(0)
    if max(even, odd) * 20 > len(start):  # the high bytes of ASCII characters
        return "utf-16-le" if odd > even else "utf-16-be"
    return declared if declared and not _is_surely_utf8(data) else "utf-8"


def _is_surely_utf8(data: bytes) -> bool:
    """A word or two of GBK, such as 停止, can also be read as stray two-byte UTF-8 characters."""
    try:
        text = data.decode()
    except UnicodeDecodeError:
        return False
    accented_word_or_cjk = "[A-Za-z][\xa0-\u024f]|[\xa0-\u024f][A-Za-z]|[\u2000-\uffff]"
    return len(data) - len(text) >= 8 or re.search(accented_word_or_cjk, text) is not None


def clean_term(cell: str, path: Path, line: int) -> str:
    """On one line and free of control characters, so that it is safe in a reply."""
    term = " ".join(cell.split())
    if forbidden := _FORBIDDEN.search(term):
        fault = f"U+{ord(forbidden[0]):04X} is a control or damaged character. Retype the line."
        raise line_error(path, line, fault)
    if len(term) > MAX_TERM:
        raise line_error(path, line, f"a term is over {MAX_TERM} characters. Shorten it.")
    return term
