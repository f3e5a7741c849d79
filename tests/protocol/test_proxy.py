import pytest

from edge.protocol.proxy import read_header

V2 = b"\r\n\r\n\0\r\nQUIT\n"
HEADERS = {
    b"PROXY TCP4 192.0.2.7 192.0.2.1 40000 2323\r\n": "192.0.2.7",
    b"PROXY TCP6 2001:db8::7 ::1 40000 2323\r\n": "2001:db8::7",
    b"PROXY UNKNOWN\r\n": None,
    V2 + b"\x21\x11\0\x0f" + bytes([192, 0, 2, 7]) + bytes(8) + b"\x04\0\0": "192.0.2.7",
    V2 + b"\x21\x21\0\x24" + bytes(15) + b"\x01" + bytes(20): "::1",
    V2 + b"\x20\0\0\0": None,
}


@pytest.mark.parametrize("header", HEADERS)
def test_a_header_is_read_only_when_whole_and_leaves_the_rest(header):
    assert all(read_header(header[:end]) is None for end in range(len(header)))
    assert read_header(header + b"PING\r\n") == (HEADERS[header], b"PING\r\n")


@pytest.mark.parametrize(
    "data",
    [
        b"PING\r\n",
        b"PROXY TCP4 nobody 192.0.2.1 1 2\r\n",
        b"PROXY \xff\r\n",
        b"PROXY " + b"x" * 200,
        V2 + b"\x21\x11\0\x02ab",
        V2 + b"\x21\x11\xff\xff",
        V2 + b"\x31\x11\0\0",
    ],
)
def test_anything_else_is_refused(data):
    with pytest.raises(ValueError):
        read_header(data)
