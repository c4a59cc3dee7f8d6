"""Running headers and footers: rows at a page's edge that other pages have at the same height."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from ingest.read.pages.rows import Row, spacing

EDGE_ROWS, EDGE, OUTERMOST = 3, 0.15, 0.075  # the last two of the page's height
SURE_PAGES, SURE_SHARE = 4, 0.4
MOST_UNNUMBERED = 40  # pages; a number further from the page's own is an invoice's or an order's
APART = 1.4  # sizes of the type, from the text
_NUMBER = re.compile(r"\d{1,4}")
_ONLY_A_NUMBER = re.compile(r"\W*(?:[^\W\d]{1,6}\W+)?#(?:\W+[^\W\d]{0,4}\W*#)?\W*")

Key = tuple[int, str]  # a height, and what stands there


def take_margins(pages: dict[int, list[Row]], heights: Mapping[int, float], body_size: float) -> dict[int, list[str]]:
    """Takes them out of the pages. Gives each text once, under the first page that has it."""
    edges = {number: list(_edges(rows, heights[number])) for number, rows in pages.items()}
    holders: dict[Key, set[int]] = defaultdict(set)
    for number, sides in edges.items():
        for height, text in (
            key for side in sides for row in side[:EDGE_ROWS] for key in _keys(row, number, body_size)
        ):
            for near in (height - 1, height, height + 1):
                holders[near, text].add(number)

    def is_running(row: Row, number: int) -> bool:
        is_large = max(piece.size for piece in row) > 1.2 * body_size  # two slides may share a title
        least = max(2, 0.8 * len(pages) if is_large else min(SURE_PAGES, SURE_SHARE * len(pages)))
        return any(
            len(holders[key]) >= (least if key[1][0] != "+" else max(least, 3)) for key in _keys(row, number, body_size)
        )

    kept: dict[int, list[str]] = defaultdict(list)
    seen: set[str] = set()
    repeats = Counter(text for rows in pages.values() for text in {p.text for row in rows[:3] + rows[-3:] for p in row})
    for number, sides in edges.items():
        for side in sides:
            count = next((at for at, row in enumerate(side[:EDGE_ROWS]) if not is_running(row, number)), EDGE_ROWS)
            count = min(count, len(side) - 1, sum(_is_at_edge(row, heights[number]) for row in side[:count]))
            while count and _belongs_to(side[count - 1], side[count]):
                count -= 1
            for row in side[:count]:
                pages[number] = [other for other in pages[number] if other is not row]
                for piece in row:
                    if (text := _NUMBER.sub("#", piece.text)) not in seen and (
                        repeats[piece.text] > 1 or not _is_page_number(text)
                    ):
                        seen.add(text)
                        kept[number].append(piece.text)
    return kept


def _is_page_number(text: str) -> bool:
    return "#" in text and bool(_ONLY_A_NUMBER.fullmatch(text))


def _is_at_edge(row: Row, height: float) -> bool:
    return not EDGE * height < row[0].y < (1 - EDGE) * height


def _edges(rows: list[Row], height: float) -> Iterator[list[Row]]:
    """The top rows and the bottom ones, from the edge inwards."""
    if len(rows) > 1 and rows[0][0].y > (1 - EDGE) * height:
        yield rows[: EDGE_ROWS + 1]
    if len(rows) > 1 and rows[-1][0].y < EDGE * height:
        yield rows[::-1][: EDGE_ROWS + 1]


def _keys(row: Row, page: int, body_size: float) -> Iterator[Key]:
    """Its text, with any one number that may count the pages; and that number alone, beside a chapter's name."""
    text, height = " ".join(piece.text for piece in row), round(row[0].y / 2)
    yield height, f"={text}"
    stands_out = any(piece.size > 1.1 * body_size or (piece.is_bold and piece.size >= body_size) for piece in row)
    if stands_out and not _NUMBER.fullmatch(text):  # "Schedule 2" may well head the second page
        return
    for found in (one for one in list(_NUMBER.finditer(text))[:8] if abs(int(one[0]) - page) < MOST_UNNUMBERED):
        yield height, f"={text[: found.start()]}#{int(found[0]) - page}{text[found.end() :]}"
    for piece in (row[0], row[-1]):
        if _NUMBER.fullmatch(piece.text):
            yield height, f"+{int(piece.text) - page}"


def _belongs_to(row: Row, inner: Row) -> bool:
    """As a line of the text, or as the header that a table repeats."""
    over = sum(any(one.left < other.right and other.left < one.right for other in inner) for one in row)
    is_header = len(inner) > 1 and over > max(1, len(inner) / 2) and spacing(row, inner) < 3 and row[0].y > inner[0].y
    return is_header or abs(spacing(row, inner)) < APART


def edges_apart(rows: list[Row], height: float) -> list[list[Row]]:
    """With no other page to compare, a row alone at the very edge is still kept out of the text's columns."""
    alone = [
        len(rows) > 2
        and not OUTERMOST * height < side[0][0].y < (1 - OUTERMOST) * height
        and abs(spacing(side[0], side[1])) > 2
        and not (_belongs_to(side[0], side[1]) and len(side[0]) == len(side[1]))
        for side in (rows, rows[::-1])
    ]
    start, end = int(alone[0]), len(rows) - alone[1]
    return [rows[:start], rows[start:end], rows[end:]]
