"""Bytes to text."""

import codecs
import re

from ingest.runtime.errors import UnreadableError

_BOMS = [
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
]
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_OTHER_ENCODINGS = [
    "cp932",
    "gb18030",
    "cp949",
    "big5",
    "euc_jp",
    "cp1251",
    "koi8_r",
    "cp1253",
    "cp1255",
    "cp1256",
    "cp1252",
]


def decode(data: bytes, warnings: list[str], declared: str | None = None) -> str:
    """With `\\n` for every kind of line end."""
    text = _decode(data, warnings, declared)
    if len(_CONTROLS.findall(text[:20_000])) > max(8, min(len(text), 20_000) / 20):
        raise UnreadableError("it holds binary data, not text; check that its ending matches its format")
    return _CONTROLS.sub(" ", text).replace("\r\n", "\n").replace("\r", "\n")


def _decode(data: bytes, warnings: list[str], declared: str | None) -> str:
    for mark, encoding in _BOMS:
        if data.startswith(mark):
            return data.decode(encoding, errors="replace")
    head = data[:4000]
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > max(len(head) / 8, 4 * min(even, odd)):
        return data.decode("utf-16-be" if even > odd else "utf-16-le", errors="replace")
    mended = data.decode(errors="replace")
    if (broken := mended.count("\ufffd") - data.count("\ufffd".encode())) == 0:
        return mended
    if len(re.findall(r"[^\x00-\x7f\ufffd]", mended)) > 3 * broken:
        warnings.append(f"{broken} damaged character(s) in its UTF-8 text were replaced")
        return mended
    try:
        return data.decode(declared or _guess(data), errors="replace")
    except LookupError:
        return data.decode(_guess(data), errors="replace")


def _guess(data: bytes) -> str:
    """Western text has its accents among plain letters. Detectors often take it for Central European."""
    from charset_normalizer import from_bytes

    high = sum(map(len, re.findall(rb"[\x80-\xff]+", data)))
    in_runs = sum(map(len, re.findall(rb"[\x80-\xff]{3,}", data)))
    if in_runs < high / 3 or high < 12:
        return "cp1252"
    best = from_bytes(data, cp_isolation=_OTHER_ENCODINGS).best()
    return best.encoding if best else "cp1252"
