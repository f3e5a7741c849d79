import pytest

from edge.errors import RequestError
from edge.protocol import charsets
from edge.protocol.charsets import encode_reply, find_charset


@pytest.mark.parametrize("codec", charsets._CODECS)
def test_every_charset_is_ascii_compatible(codec):
    assert bytes(range(128)).decode(codec) == "".join(map(chr, range(128)))


@pytest.mark.parametrize(
    ("name", "codec"),
    [("UTF8", "utf_8"), ("ISO-8859-1", "latin_1"), ("sjis", "shift_jis"), ("cp936", "gbk")],
)
def test_common_spellings(name, codec):
    assert find_charset(name) == codec


def test_typography_falls_back_on_plain_forms():
    assert encode_reply("„Kälte“ −5", "latin_1") == b'"K\xe4lte" -5'


@pytest.mark.parametrize(
    ("text", "codec"), [("5 €", "latin_1"), ("¥5", "shift_jis"), ("📦", "gbk")]
)
def test_meaning_is_never_dropped_or_changed(text, codec):
    with pytest.raises(RequestError, match="ERR_CONTENT"):
        encode_reply(text, codec)
