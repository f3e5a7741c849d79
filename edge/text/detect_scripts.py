"""What the letters alone tell of a text's language."""

import re
import unicodedata
from collections import Counter, defaultdict
from functools import lru_cache

LATIN = "LATIN"
CJK = "CJK"

# By the first word of their letters' Unicode names; the most written language comes first.
_LANGUAGES = {
    "ARABIC": "ar fa ur ug ps sd ckb arz azb pnb mzn lrc",
    "ARMENIAN": "hy",
    "BENGALI": "bn as bpy",
    CJK: "zh ja yue wuu",
    "CYRILLIC": "ru uk bg sr mk be kk ky mn tg tt ba ce cv os kv av sah mhr mrj myv lez bxr krc "
    "rue xal tyv",
    "DEVANAGARI": "hi mr ne sa bh new gom mai dty",
    "ETHIOPIC": "am",
    "GEORGIAN": "ka xmf",
    "GREEK": "el",
    "GUJARATI": "gu",
    "GURMUKHI": "pa",
    "HANGUL": "ko",
    "HEBREW": "he yi",
    "KANNADA": "kn",
    "KHMER": "km",
    "LAO": "lo",
    "MALAYALAM": "ml",
    "MYANMAR": "my",
    "ORIYA": "or",
    "SINHALA": "si",
    "TAMIL": "ta",
    "TELUGU": "te",
    "THAANA": "dv",
    "THAI": "th",
    "TIBETAN": "bo",
}
LANGUAGES_OF = {script: codes.split() for script, codes in _LANGUAGES.items()}
NEVER_LATIN = {code for codes in LANGUAGES_OF.values() for code in codes} - {"sr"}

_HAN = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_KANA = "\u3041-\u3096\u30a1-\u30fa"
_RUN = re.compile(rf"[{_HAN}{_KANA}]+|[\uac00-\ud7a3]+|[^\W\d_{_HAN}{_KANA}\uac00-\ud7a3]+")
_KANA_LETTER = re.compile(f"[{_KANA}]")
_HAN_LETTER = re.compile(f"[{_HAN}]")
_CHARACTER_WEIGHT = 0.6
_NAME_WEIGHT = 0.5


@lru_cache(maxsize=512)
def _script(letter: str) -> str:
    script = unicodedata.name(letter, LATIN).split()[0]
    if script in ("HIRAGANA", "KATAKANA"):
        return CJK
    return script if script in LANGUAGES_OF else LATIN


def main_script(text: str) -> str | None:
    """The script of most of the words, or None where there are only single letters or none.

    Latin names and brands stand in text of every script, so capitalised ones count for less.
    """
    weights: dict[str, float] = defaultdict(float)
    mixed_case = not text.isupper()
    for run in _RUN.findall(text):
        script = _script(run[-1])
        if script in (CJK, "HANGUL", "THAI"):
            weights[script] += _CHARACTER_WEIGHT * len(run)
        elif script == LATIN and len(run) > 1:
            weights[script] += 1.5 if run.islower() else _NAME_WEIGHT if mixed_case else 0.7
        elif script != LATIN and (len(run) > 1 or script != "GREEK"):  # not Ω or π
            weights[script] += 1.5
    return max(weights, key=weights.__getitem__, default=None)


def has_japanese_kana(text: str) -> bool:
    """More of it than a Chinese text has in a borrowed name."""
    return len(_KANA_LETTER.findall(text)) * 8 > len(_HAN_LETTER.findall(text))


def han_outside(text: str) -> Counter[str]:
    """How many Han characters each national standard lacks: few in the text's own."""
    han = "".join(_HAN_LETTER.findall(text))
    standards = {"zh": "gb2312", "zh-Hant": "big5", "ja": "shift_jis"}
    return Counter(
        {code: han.encode(codec, "replace").count(b"?") for code, codec in standards.items()}
    )
