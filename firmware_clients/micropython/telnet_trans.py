"""A telnet-trans client for MicroPython. Copy this one file to the board.

    client = telnet_trans.connect("192.168.1.9", key="...")
    client = telnet_trans.Client(machine.UART(1, 115200, rxbuf=1024), telnet_trans.SERIAL)
    print(client.translate("The wind is strong.", "de", source="en"))

The client sends the key, checks the CRC and resynchronises after any failure by itself.
"""

from time import sleep_ms, ticks_diff, ticks_ms

try:
    from binascii import crc32
except ImportError:  # small builds leave it out

    def crc32(data: bytes, crc: int = 0) -> int:
        crc ^= 0xFFFFFFFF
        for byte in data:
            crc ^= byte
            for _ in range(8):
                crc = (crc >> 1) ^ (0xEDB88320 if crc & 1 else 0)
        return crc ^ 0xFFFFFFFF


# The link: a UART to a serial-to-Ethernet module, a new TCP connection, or a UART to the server.
MODULE, TCP, SERIAL = 0, 1, 2

_ACTIVE_CONTROLS = (0x00, 0x03, 0x08, 0x11, 0x13, 0x18, 0x7F)
_LONGEST_LINE = 16384
_NAP_MS = 5


class Error(Exception):
    """`code` is the server's, such as "ERR_BUSY", or one of the client's own: ERR_ARGUMENT,
    ERR_LINK (connect again), ERR_NO_REPLY, ERR_DAMAGED and ERR_SPACE."""

    def __init__(self, code: str, advice: str) -> None:
        super().__init__(code + " " + advice)
        self.code = code
        self.advice = advice


def _argument(text: str, forbidden: str = " =") -> str:
    if not text or any(c < " " or c == "\x7f" or c in forbidden for c in text):
        raise Error("ERR_ARGUMENT", "An argument is empty or has a forbidden character.")
    return text


def _expect(condition: bool) -> None:
    if not condition:
        raise Error("ERR_DAMAGED", "The reply was damaged on its way. Try again.")


def _ascii(line: bytes) -> str:
    return "".join(chr(byte) if byte < 0x80 else "?" for byte in line)


class Client:
    """`stream` has read() and write() that do not wait long, as a UART does by default."""

    def __init__(
        self, stream, link: int = MODULE, key: "str | None" = None, timeout_ms: int = 60000
    ) -> None:
        self.notes = []
        self._stream = stream
        self._telnet = link != SERIAL
        self._key = None if key is None else _argument(key, "")
        self._timeout_ms = timeout_ms
        # A UART may hold half a request or reply from before this board was reset.
        self._in_step = link == TCP
        self._authenticated = False
        self._token = self._progress_ms = ticks_ms()
        self._inbox = b""

    def translate(self, text: "str | bytes", target: str, source: "str | None" = None, **options):
        """The whole verified translation, of the text's type. The options are those of lines()."""
        result = b"\n".join(list(self.lines(text, target, source, **options)))
        return result.decode() if isinstance(text, str) else result

    def lines(
        self,
        text: "str | bytes",
        target: str,
        source: "str | None" = None,
        *,
        charset: "str | None" = None,
        glossary: "str | None" = None,
        notes: bool = False,
    ):
        """Yields each line as bytes when it arrives. They are unverified until the last is past."""
        if isinstance(text, str):
            if charset is not None and charset.lower() not in ("utf-8", "utf8"):
                raise Error("ERR_ARGUMENT", "Give text in another charset as bytes.")
            text, charset = text.encode(), "utf-8"
        if any(byte in _ACTIVE_CONTROLS for byte in text):
            raise Error("ERR_ARGUMENT", "The text has a control character.")
        text = bytes(text).replace(b"\r\n", b"\n").replace(b"\r", b"\n")

        options = (("", source), ("", target or ""), ("charset=", charset), ("glossary=", glossary))
        words = ["TRANSLATE"]
        words += [name + _argument(value) for name, value in options if value is not None]
        if notes:
            words.append("notes=on")
        words.append(f"crc={crc32(text):08x}\r\n")
        body = (b"\n" + text).replace(b"\n.", b"\n..").replace(b"\n", b"\r\n")
        if self._telnet:
            body = body.replace(b"\xff", b"\xff\xff")
        self._begin(" ".join(words).encode() + body + b"\r\n.\r\n")
        yield from self._read_text(text.count(b"\n") + 1)

    def command(self, line: str) -> list:
        """The reply's lines for a command without a body, such as "LANGS"."""
        self._begin(_argument(line, "").encode() + b"\r\n")
        return [_ascii(line) for line in self._read_text()]

    def close(self) -> None:
        self._stream.close()

    def _begin(self, request: bytes) -> None:
        was_authenticated = self._authenticated
        self.notes = []
        # After any failure, even the server's own error: that may have been left on a module's
        # line by an earlier connection, with the real reply behind it.
        if not self._in_step:
            self._resync()
        self._in_step = False
        try:
            if self._key and not self._authenticated:
                self._ask(b"AUTH " + self._key.encode() + b"\r\n")
                _expect(self._read_reply_line() == b".")
                self._authenticated = True
            self._ask(request)
        except Error as error:
            if error.code != "ERR_AUTH":
                raise
            self._authenticated = False
            if not was_authenticated:
                raise
            self._begin(request)  # a module has reconnected without a word

    def _resync(self) -> None:
        self._token = (self._token + 1) & 0xFFFFFFFF
        token = f"{self._token:08x}".encode()
        self._inbox = b""
        self._send(b"\x18PING " + token + b"\r\n")
        previous = line = None
        while (previous, line) != (token, b"."):
            previous, line = line, self._read_line(stale=True)

    def _ask(self, request: bytes) -> None:
        self._send(request)
        line = b""
        while not line:
            line = self._read_reply_line()
        _expect(line == b"OK")
        self._progress_ms = ticks_ms()

    def _read_text(self, lines_due: int = 0):
        """With lines due, the reply must have that many and a CRC."""
        crc = lines_seen = 0
        while (line := self._read_reply_line()) != b".":
            if line.startswith(b".crc "):
                _expect(line == f".crc {crc:08x}".encode() and lines_seen == lines_due)
                _expect(self._read_reply_line() == b".")
                break
            if line.startswith(b".note "):
                self.notes.append(_ascii(line[6:]))
                continue
            _expect(lines_seen < lines_due or not lines_due)
            line = line[1:] if line.startswith(b".") else line
            crc = crc32(line, crc32(b"\n", crc) if lines_seen else 0)
            lines_seen += 1
            yield line
            self._progress_ms = ticks_ms()
        else:
            _expect(not lines_due)
        self._in_step = True

    def _read_reply_line(self) -> bytes:
        line = self._read_line()
        if not line.startswith(b"ERR_"):
            return line
        words = _ascii(line).split(" ", 1)
        try:  # noqa: SIM105, as MicroPython has no contextlib
            self._read_line()  # the dot, so that a half-duplex line is quiet for the next request
        except Error:
            pass
        raise Error(words[0], "".join(words[1:]))

    def _read_line(self, stale: bool = False) -> bytes:
        while (end := self._inbox.find(b"\n")) < 0:
            if len(self._inbox) > _LONGEST_LINE:
                self._inbox = b"?"
                if not stale:
                    raise Error("ERR_SPACE", "A line of the reply is too long.")
            data = self._receive()
            if data == b"":
                raise Error("ERR_LINK", "The link is closed. Connect again.")
            if not data:
                sleep_ms(_NAP_MS)
            self._inbox += data or b""
            self._check_time()
        line, self._inbox = self._inbox[:end], self._inbox[end + 1 :]
        line = line.replace(b"\r", b"").replace(b"\0", b"")  # NUL is a module's heartbeat
        return line.replace(b"\xff\xff", b"\xff") if self._telnet else line

    def _receive(self) -> "bytes | None":
        """None if nothing has come, and empty if the link is lost."""
        try:
            return self._stream.read(128)
        except OSError:
            return b""

    def _send(self, data: bytes) -> None:
        rest = memoryview(data)
        self._progress_ms = ticks_ms()
        while len(rest):
            try:
                count = self._stream.write(rest)
            except OSError:
                return  # a server that hangs up says why first, so read on
            if count:
                rest = rest[count:]
                self._progress_ms = ticks_ms()
            else:
                sleep_ms(_NAP_MS)
                self._check_time()

    def _check_time(self) -> None:
        if ticks_diff(ticks_ms(), self._progress_ms) >= self._timeout_ms:
            raise Error("ERR_NO_REPLY", "The server did not answer in time.")


def connect(
    host: str, port: int = 2323, key: "str | None" = None, timeout_ms: int = 60000
) -> Client:
    """Raises OSError if the server cannot be reached."""
    import socket

    family, _, _, _, address = socket.getaddrinfo(host, port, 0, socket.SOCK_STREAM)[0]
    link = socket.socket(family, socket.SOCK_STREAM)
    try:
        link.settimeout(timeout_ms / 1000)
        link.connect(address)
        link.setblocking(False)
        return Client(link, TCP, key, timeout_ms)
    except BaseException:
        link.close()
        raise
