"""The errors that users see."""

from enum import StrEnum


class Code(StrEnum):
    SYNTAX = "ERR_SYNTAX"
    AUTH = "ERR_AUTH"
    LANG = "ERR_LANG"
    CONTENT = "ERR_CONTENT"
    BUSY = "ERR_BUSY"
    TIMEOUT = "ERR_TIMEOUT"
    MODEL = "ERR_MODEL"


class UserError(Exception):
    """A fault that the user can mend. The message names the cause and is shown as it is."""


class RequestError(UserError):
    """A refused or failed request. The advice is ASCII and never repeats the user's text."""

    def __init__(self, code: Code, advice: str) -> None:
        super().__init__(f"{code} {advice}")
        self.code = code
        self.advice = advice
