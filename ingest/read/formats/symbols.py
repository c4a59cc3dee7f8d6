"""The fonts Symbol and Wingdings, whose signs are stored under the codes of ordinary letters."""

_SYMBOL = {
    0x41: "ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ",
    0x61: "αβχδεφγηιϕκλµνοπθρστυϖωξψζ",
    0xA2: "′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…",
    0xD2: "®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓",
    0xE5: "∑",
}
_WINGDINGS = {0x6F: "☐", 0x71: "☐", 0x78: "☒", 0xA8: "☐", 0xDF: "←→↑↓", 0xE7: "←→", 0xFB: "✗✓☒☑"}
_SIGNS = {
    font: {first + at: sign for first, signs in runs.items() for at, sign in enumerate(signs)}
    for font, runs in (("Symbol", _SYMBOL), ("Wingdings", _WINGDINGS))
}


def symbol(font: str, code: int) -> str:
    """A sign that is not known leaves a mark, so that nobody takes the text for whole."""
    own = code - 0xF000 if 0xF000 <= code <= 0xF0FF else code
    is_plain = own > 0xFF or (font == "Symbol" and 0x20 <= own < 0x40)
    return _SIGNS.get(font, {}).get(own) or (chr(own) if is_plain else "\ufffd")
