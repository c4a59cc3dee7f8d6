"""Bytes to text."""

import re

import chardet
import webencodings

from ingest.runtime.errors import UnreadableError

UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
# With the other Latin code pages among them, a short Western file is often taken for one of those.
CODE_PAGES = "cp1252 cp1251 koi8-r cp1253 cp1255 cp1256 cp932 euc_jp gb18030 big5 cp949".split()
LEAST_CONFIDENCE = 0.01  # a few Western words get about 0.02, and damaged UTF-8 a tenth of that
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")


def decode(data: bytes, warnings: list[str], declared: str | None = None) -> str:
    """`declared` is the code page that a header names."""
    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=UNICODE + CODE_PAGES, prefer_superset=True)
    encoding = found["encoding"] or "utf-8"
    if (found["encoding"] or "").lower() not in UNICODE and (named := webencodings.lookup(declared or "")):
        encoding = named.codec_info.name
    elif found["confidence"] < LEAST_CONFIDENCE and not data.isascii():
        warnings.append(f"its encoding is unclear, so accents may be wrong (read as {encoding}); save it as UTF-8")
    text = data.decode(encoding, errors="replace")
    if len(_CONTROLS.findall(text[:20_000])) > max(8, min(len(text), 20_000) / 20):
        raise UnreadableError("it holds binary data, not text; check that its ending matches its format")
    return normalised(text)


def normalised(text: str) -> str:
    """Without control characters, and with `\\n` for every kind of line end."""
    return _CONTROLS.sub(" ", text).replace("\r\n", "\n").replace("\r", "\n")
