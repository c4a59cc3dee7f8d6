"""Whether an English sentence tells of the past."""

import re

PRESENT = re.compile(
    r"\b(?:is|are|am|has|have|does|do|must|may|shall|should|can|cannot|will|be|needs?|gets?|takes?|costs?"
    r"|requires?)\b|\b(?:it|that|there)['’]s\b|['’](?:re|ll)\b|(?<!did)(?<!was)n['’]t\b",
    re.I,
)
PAST = re.compile(
    r"\b(?:was|were|had|did|went|came|took|got|made|rose|fell|grew|began|ran|found|saw|became|won|sold|spent"
    r"|gave|led|born|died"
    r"|(?<!\bbe )(?<!\bis )(?<!\bare )(?<!ly )(?<!\bthe )(?<!\ba )(?<!\bof )[a-z]{2,}[^e\W]ed(?= (?:[$€£]?\d+"
    r"|an?|the|to|by|at|in|for|after|from|that|on|about|of)\b))\b"
)
FINITE_S = re.compile(
    r"\b[a-z]{2,}[^su\W]s (?:\d|[$€£]|(?:an?|the|you|up to|out|over|every|with)\b)|\b(?:[Ww]e|[Yy]ou) "
    r"(?![a-z]+ed\b)[a-z]"
)


def tells_of_past(text: str) -> bool:
    if re.search(r"\bha(?:s|ve) been \w+ (?:for|since)\b", text):
        return True
    past = PAST.search(
        re.sub(
            r"\b(?:who|that|which|if|when) (?:\w+ )?(?:was|were|did|had)\b", lambda clause: " " * len(clause[0]), text
        )
    )
    if not past:
        return False
    present = [found.start() for pattern in (PRESENT, FINITE_S) if (found := pattern.search(text))]
    return past.start() < min(present, default=len(text))
