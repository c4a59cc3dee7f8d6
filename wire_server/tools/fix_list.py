"""The fix list, as the Python API, the command line and the page give it."""

from typing import Literal

from wire_server.tools.results import AuditState, Result

POSITIONS = ("page", "slide", "sheet", "row")  # in a file that has no lines


class ConflictPlace(Result):
    id: str
    source: str
    section_header: str | None = None
    line: int | None = None
    page: int | None = None
    slide: int | None = None
    sheet: str | None = None
    row: int | None = None
    quote: str
    changed_at: str | None = None
    standing: Literal["current", "outdated", "draft"]
    preferred: bool | None = None
    is_copy: bool | None = None  # no finding names it, but it has the words of a place that one does
    to_edit: bool | None = None
    is_new: bool | None = None  # in a check: the baseline lacks its words
    path: str | None = None

    @property
    def position(self) -> str:
        """Within its file, such as "line 12"."""
        named = self.model_dump(include={"line", *POSITIONS}, exclude_none=True)
        return ", ".join(f"{name} {value}" for name, value in named.items())


class RivalVersion(Result):
    holds: bool | None = None  # left out until the fact is settled
    places: list[ConflictPlace]


class Conflict(Result):
    id: str
    state: Literal["open", "settled"]
    partly_settled: bool | None = None  # open, though a person has retired some of its places
    about: str | None = None  # the reason given for its first finding
    returned: int  # by this many searches
    versions: list[RivalVersion]
    edges: list[str]

    @property
    def places(self) -> list[ConflictPlace]:
        return [place for version in self.versions for place in version.places]


class FixList(Result):
    conflicts: list[Conflict]
    open: int  # these three count the whole list, whatever part was asked for
    settled: int
    lines_to_edit: int
    audit: AuditState
    note: str | None = None


class ConflictCheck(Result):
    new: list[Conflict]  # open, and not in the baseline
    known: int
    lines_to_edit: int  # of settled facts, which fail no check
    audit: AuditState
