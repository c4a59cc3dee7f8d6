"""A table inside a document, as Markdown whose every row can be read alone under one header."""

from collections.abc import Sequence

from ingest.read.tables.headers import header_of
from ingest.read.tables.lines import Line, Merge, cell_at, filled, is_value, spread
from ingest.text.document import Block
from ingest.text.values import as_text

LONGEST_ACROSS, LONGEST_DOWN = 60, 1000  # characters of a merged cell that is repeated in its columns, or its rows


def table_blocks(lines: list[Line], merges: Sequence[Merge] = ()) -> list[Block]:
    lines = [(number, [" ".join(cell.split()) for cell in cells]) for number, cells in lines]
    lines = [line for line in lines if filled(line[1])]
    used = sorted({at for _, cells in lines for at in filled(cells)})  # merged cells leave others empty throughout
    if not used:
        return []
    banners = {merge.top for merge in merges if merge.left <= used[0] < used[-1] <= merge.right}
    titles = []
    while len(lines) > 2 and lines[0][0] in banners:
        titles.append(Block(" ".join(filter(None, lines.pop(0)[1]))))
    header, rows = header_of([], lines, merges), dict(lines)
    repeated = [merge for merge in merges if len(cell_at(rows.get(merge.top, ()), merge.left)) <= LONGEST_DOWN]

    def across(merge: Merge, value: str) -> bool:
        return merge.top not in banners and len(value) <= LONGEST_ACROSS and not is_value(value)

    shown = spread(lines, repeated, across)
    names = header.names if len(header.lines) > 1 else shown[0][1]
    body = [cells for number, cells in shown if number > header.lines[-1][0]]
    texts = [[as_text(cell_at(row, at)).replace("|", "\\|") for at in used] for row in (names, *body)]
    text = "\n".join(f"| {' | '.join(row)} |" for row in (texts[0], ["---"] * len(used), *texts[1:]))
    return [*titles, Block(text, "table", header_lines=2)]
