"""Letter case, where a match is looked up in a table."""

_FOUR = str.maketrans("\u0130\u0131\u017f\u212a", "iisk")


def lowered(matched: str) -> str:
    """For what an ASCII pattern matched with re.IGNORECASE. That also takes four other letters, which `lower` keeps."""
    return matched.translate(_FOUR).lower()
