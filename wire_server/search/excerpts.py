"""The chosen statements of a passage, in the source's own words and order."""

import re
from collections.abc import Collection

from ingest.api.store import HEADING, SENTENCE, TABLE_ROW, VERBATIM, Entry
from ingest.api.text import plain
from wire_server.render.lean import is_bare_header, without_padding
from wire_server.search.pool import Pool

CUT = "…"
LEAST_SAVING = 60  # characters; the marks of an excerpt cost some
_LINK = re.compile(r"\]\(|\]: ")


def whole(entry: Entry) -> str:
    """As it is written, but for the spaces and dashes that line up a table."""
    rows = [span for span in entry.spans if span.kind == TABLE_ROW]

    def is_table(block: str) -> bool:
        return is_bare_header(block) or any(entry.text[row.start : row.end] in block for row in rows)

    return "\n\n".join(without_padding(block) if is_table(block) else block for block in entry.text.split("\n\n"))


def excerpt(pool: Pool, entry_id: str, chosen: Collection[int], links: bool) -> tuple[str, bool]:
    """Without needless markup, or the heading that its provenance gives; and whether a statement or a link is lost."""
    entry, statements = pool.entries[entry_id], pool.statements(entry_id)
    if not statements:
        return entry.text, False
    places = [at for at, one in enumerate(statements) if links or at in chosen or not one.is_address]
    is_cut = sum(len(pool.text(entry_id, at)) for at in places if at not in chosen) > LEAST_SAVING
    if is_cut and 0 not in chosen:
        return f"{CUT} {joined(pool, entry_id, chosen, links)}" + f" {CUT}" * (places[-1] not in chosen), True
    # A question stays with its answer. A heading with nothing under it is in no provenance.
    opening = (entry.text[span.start : span.end] for span in entry.spans if span.kind == HEADING)
    kept = [line for line in opening if "?" in line or not any(name in plain(line) for name in entry.headings)]
    text = "\n\n".join([*kept, joined(pool, entry_id, chosen if is_cut else places, links)])
    lacks_link = len(_LINK.findall(text)) < len(_LINK.findall(entry.body))
    return text + f" {CUT}" * (is_cut and places[-1] not in chosen), is_cut or lacks_link


def joined(pool: Pool, entry_id: str, chosen: Collection[int], links: bool, unwrap: bool = False) -> str:
    text, statements, parts = pool.entries[entry_id].text, pool.statements(entry_id), list[str]()
    order = sorted(chosen)
    for before, at in zip([None, *order], order, strict=False):
        own = statements[at]
        if before == at - 1:
            gap = text[statements[before].end : own.start]
            parts.append(gap if own.is_code else "\n" * min(gap.count("\n"), 2) or " ")
        elif before is not None:
            is_line = own.is_item or {own.kind, statements[before].kind} & {TABLE_ROW, VERBATIM}
            parts.append(f"\n{CUT}\n" if is_line else f" {CUT} ")
        words = pool.text(entry_id, at, links)
        parts.append(words.replace("\n", " ") if unwrap and own.kind == SENTENCE and not own.is_code else words)
    return "".join(parts) if statements[order[0]].is_code else "".join(parts).lstrip()
