"""A number as its cell's format shows it. Separators are always a comma and a point, as the format's own code has."""

import functools
import re
from decimal import ROUND_HALF_UP, Context, Decimal

_TOKEN = re.compile(r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].|(General|.)', re.S | re.I)
_UNREAD = re.compile(r"[eE][-+]|[?#0]/[?#\d]|\[[<>=]|yy|mm|dd")  # exponents, fractions, conditions and dates
_DIGIT = "\0"  # where a placeholder stands


def shown(number: float, code: str) -> str:
    """Empty where the format says nothing that the plain number does not."""
    sections = _sections(code)
    if not sections or abs(number) >= 1e18:
        return ""
    own = 1 if number < 0 and len(sections) > 1 else 2 if number == 0 and len(sections) > 2 else 0
    template, marks = sections[own]
    if _DIGIT not in template or (own == 2 and not re.search("[0G]", marks)):
        return template.replace(_DIGIT, "").strip()
    digits = _digits(abs(number), marks)
    if re.search(f"{_DIGIT}[^{_DIGIT}]+{_DIGIT}", template) and digits.isdecimal():  # a mask, such as 000-0000
        places = template.count(_DIGIT)
        parts = iter([digits[: max(len(digits) - places + 1, 0)], *digits[1 - places :].rjust(places - 1)])
        text = re.sub(_DIGIT, lambda _: next(parts).strip(), template)
    else:
        text = re.sub(f"{_DIGIT}(?:.*{_DIGIT})?", digits, template)
    # A negative number whose section only colours it red must keep its sign here.
    signed = number < 0 and (own == 0 or not re.search("[-−(]|[A-Za-z]{2}$", template.strip().replace(marks, "")))
    return "-" * signed + " ".join(text.split())


@functools.cache
def _sections(code: str) -> list[tuple[str, str]]:
    """Each is its literal text with a mark for each digit, and the signs that shape the number."""
    if code.lower() in ("", "general", "@") or _UNREAD.search(re.sub(r'"[^"]*"', "", code)):
        return []
    sections = [("", "")]
    for quoted, escaped, currency, sign in _TOKEN.findall(code):
        template, marks = sections[-1]
        if sign == ";":
            sections.append(("", ""))
        elif sign and (sign in "0#?" or sign.lower() in ("general", "@")):
            sections[-1] = template + _DIGIT, marks + (sign if sign in "0#?" else "G")
        elif sign and sign in ",.":
            sections[-1] = template, marks + sign
        else:
            sections[-1] = template + quoted + escaped + currency + sign, marks + "%" * (sign == "%")
    return sections


def _digits(number: float, marks: str) -> str:
    if "G" in marks:
        return f"{number:.15g}"
    shape = marks.replace("%", "")
    thousands = len(shape) - len(shape.rstrip(","))
    whole, _, fraction = shape.rstrip(",").partition(".")
    scaled = Decimal(f"{number:.15g}").scaleb(2 * marks.count("%") - 3 * thousands)
    rounded = scaled.quantize(Decimal(1).scaleb(-len(fraction)), ROUND_HALF_UP, Context(prec=99))
    before, _, after = f"{rounded:{',' * (',' in whole)}f}".partition(".")
    after = after.rstrip("0").ljust(fraction.count("0"), "0")
    return before.zfill(whole.count("0")) + f".{after}" * bool(after)
