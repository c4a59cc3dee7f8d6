"""Bytes to text."""

import re
from contextvars import ContextVar

import chardet
import webencodings

from ingest.runtime.errors import UnreadableError

UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
WINDOWS = ["Windows-1252", "Windows-1250", "Windows-1254"]  # Western, Central European and Turkish
CODE_PAGES = WINDOWS + "iso8859-2 cp1251 koi8-r cp1253 cp1255 cp1256 cp932 euc_jp gb18030 big5 cp949".split()
CLEAR_LEAD = 1.3  # a few accents fit many code pages: short of this lead the commonest is taken, and a rival is named
LEAST_CONFIDENCE = 0.01  # a few Western words get about 0.02, and damaged UTF-8 a tenth of that
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")

code_page: ContextVar[str | None] = ContextVar("code_page", default=None)  # from --encoding


def decode(data: bytes, warnings: list[str], declared: str | None = None) -> str:
    """`declared` is the code page that a header names."""
    guesses = chardet.detect_all(
        data, True, max_bytes=len(data) + 1, include_encodings=UNICODE + CODE_PAGES, prefer_superset=True
    )
    best = max(guesses, key=lambda guess: guess["confidence"] * (CLEAR_LEAD if guess["encoding"] == WINDOWS[0] else 1))
    encoding = best["encoding"] or "utf-8"
    named = found.codec_info.name if (found := webencodings.lookup(declared or "")) else code_page.get()
    if (best["encoding"] or "").lower() in UNICODE:
        text = data.decode(encoding, errors="replace")
    else:
        text = data.decode(named or encoding, errors="replace")
        rivals = [one["encoding"] or "" for one in guesses if one["confidence"] * CLEAR_LEAD > best["confidence"]]
        is_unclear = any(data.decode(rival, errors="replace") != text for rival in rivals if rival in WINDOWS)
        if not named and not data.isascii() and (is_unclear or best["confidence"] < LEAST_CONFIDENCE):
            warnings.append(
                f"its encoding is unclear, so accents may be wrong (read as {encoding}); name it with --encoding, or "
                "save it as UTF-8"
            )
    if len(_CONTROLS.findall(text[:20_000])) > max(8, min(len(text), 20_000) / 20):
        raise UnreadableError("it holds binary data, not text; check that its ending matches its format")
    return normalised(text)


def without_bom(data: bytes) -> bytes:
    """Mail is parsed as bytes. An editor may have saved it with a byte order mark, or as UTF-16."""
    return decode(data, []).encode() if data.startswith((b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff")) else data


def normalised(text: str) -> str:
    """Without control characters, and with `\\n` for every kind of line end."""
    return _CONTROLS.sub(" ", text).replace("\r\n", "\n").replace("\r", "\n")
