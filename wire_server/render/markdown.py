"""Results as Markdown, for clients that show the model only text, and for people.

A user's words stand only in quoted lines, in table cells or after our own words, so they cannot forge a heading or an
id.
"""

import json
import re
import textwrap
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from wire_server.tools.results import (
    AuditProgress,
    AuditResult,
    AuditState,
    DeleteResult,
    EntityRow,
    EntityType,
    ExploreResult,
    Lead,
    Match,
    NavigateResult,
    Neighbour,
    ReportResult,
    SearchResult,
    WriteResult,
)

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_HEADING = re.compile(r"#{1,6} +(.*?) *\n+(?=.)")
LONGEST_CELL = 200  # longer values make a table harder to read than a list


def visible(text: str) -> str:
    """With control characters spelled out, so that they steer no terminal and start no line."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def inline(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(inline, value))
    if isinstance(value, dict):
        return ", ".join(f"{inline(name)}: {inline(item)}" for name, item in value.items())
    return visible(value if isinstance(value, str) else json.dumps(value)).replace("\n", "\\n")


def quoted(text: str) -> str:
    return "\n".join(f"> {line}".rstrip() for line in visible(text).split("\n"))


def table(header: Sequence[str], rows: Sequence[Sequence[Any]]) -> str:
    def line(cells: Sequence[Any]) -> str:
        return "| " + " | ".join("" if cell is None else inline(cell).replace("|", "\\|") for cell in cells) + " |"

    return "\n".join([line(header), line(["---"] * len(header)), *map(line, rows)])


def _counted(counts: dict[str, int]) -> str:
    return ", ".join(f"{inline(name)} ({count})" for name, count in counts.items())


def _page(parts: Sequence[str], note: str | None) -> str:
    return "\n\n".join([*parts, *([f"Note: {inline(note)}"] if note else [])])


def _count(shown: int, total: int | None, noun: str) -> str:
    return f"{noun}: {shown}" + (f" of {total}" if total not in (None, shown) else "")


def render_search(result: SearchResult) -> str:
    opening = _count(len(result.matches), result.total_count, "Matches") + " (by keyword only)" * bool(
        result.keyword_only
    )
    leads = ["\n".join(["Leads:", *(line for lead in result.leads for line in _lead(lead))])] if result.leads else []
    return _page([*_passages(opening, result.matches), *leads], result.note)


def _lead(lead: Lead) -> Iterator[str]:
    place = lead.model_dump(include={"line", "page", "slide", "row"}, exclude_none=True)
    facts = [lead.source, lead.section, *(f"{name} {number}" for name, number in place.items())]
    facts += [lead.changed_at and f"changed {lead.changed_at}", (lead.standing or "").upper()]
    yield f"- {lead.id} in {' · '.join(map(inline, filter(None, facts)))}"
    yield textwrap.indent(quoted(lead.text), "  ")


def render_navigate(result: NavigateResult) -> str:
    return _page(
        list(_passages(_count(len(result.entries), result.total_count, "Entries"), result.entries)), result.note
    )


def _about_source(match: Match) -> dict[str, Any]:
    """When it was ingested matters only to one who asked for every detail."""
    about = match.provenance
    facts = {"title": about.title, "dated": about.document_date, "status": about.status, "tags": about.tags}
    facts |= {"path": about.path, "ingested": about.title and about.ingested_at}
    return {name: value for name, value in facts.items() if value}


def _passages(opening: str, matches: Sequence[Match]) -> Iterator[str]:
    facts = [{"source": match.provenance.source, **_about_source(match)} for match in matches]
    shared = (
        {name: value for name, value in facts[0].items() if all(f.get(name) == value for f in facts)}
        if len(facts) > 1
        else {}
    )
    yield opening + (f". All: {inline(shared)}" if shared else "")
    seen = []
    for match, own in zip(matches, facts, strict=True):
        rest = {
            name: value for name, value in own.items() if name not in shared and (name == "source" or own not in seen)
        }
        seen.append(own)
        yield "\n".join(_passage(match, rest))


def _passage(match: Match, source_facts: dict[str, Any]) -> Iterator[str]:
    about, hints = match.provenance, match.hints
    marks = {"score": match.score, "queryIndex": match.query_index, "also best for": match.also_best_for}
    marked = ", ".join(f"{name} {value}" for name, value in marks.items() if value is not None)
    yield f"### {match.id}" + (f" ({marked})" if marked else "")
    place = about.model_dump(
        include={"message", "sent", "attachment", "lines", "page", "slide", "sheet", "row", "time", "cell"},
        exclude_none=True,
    )
    facts = {
        **source_facts,
        "section": about.section_header,
        **place,
        "exact at": match.exact_lines,
        "exact in": match.exact_fields,
        "changed": about.changed_at and about.changed_at + (f" (by {about.changed_by})" if about.changed_by else ""),
        "preferred": about.preferred,
        "chunk": about.total_chunks > 1 and f"{about.chunk_index + 1} of {about.total_chunks}",
    }
    facts |= {"copies": about.copies, "edges": hints.relationship_types and _counted(hints.relationship_types)}
    facts |= {"score parts": match.score_parts}
    yield " · ".join(f"{name}: {inline(value)}" for name, value in facts.items() if value)
    if isinstance(match, Neighbour) and match.evidence:
        yield (
            f"Edge {match.edge_id}: {match.edge_type}, "
            f"{match.edge_direction}{f' from {match.via}' if match.via else ''} "
            f"({match.basis}, confidence {match.confidence}, scope {match.scope}): "
            f"“{inline(match.evidence.start)}” {match.edge_type} “{inline(match.evidence.to)}”"
        )
    if isinstance(match, Neighbour) and match.reporter:
        yield f"Reported by {inline(match.reporter)}" + (f": “{inline(match.reason)}”" if match.reason else "")
    replaced = any(newer.scope == "document" for newer in hints.superseded_by or ())
    if about.standing and not (replaced and (about.standing_reason or "").startswith("superseded by")):
        yield f"{about.standing.upper()}: {inline(about.standing_reason)}"
    for newer in hints.superseded_by or ():
        yield f"OUTDATED: {newer.scope} superseded by {newer.id}" + (
            f". No longer holds: “{inline(newer.outdated)}”" if newer.outdated else ""
        )
    for rival in hints.disputed_by or ():
        known = {"changed": rival.changed_at, "dated": rival.document_date, "preferred": rival.preferred}
        facts = {name: value for name, value in known.items() if value}
        where = inline(rival.source) + (f" ({inline(facts)})" if facts else "")
        yield f"DISPUTED: “{inline(rival.disputed)}” by {rival.id} in {where}: “{inline(rival.quote)}”"
    yield quoted(_without_heading(match.content, about.section_header or ""))


def _without_heading(content: str, section: str) -> str:
    """The line above it has given the section."""
    while (found := _HEADING.match(content)) and found[1] in section.split(" > "):
        content = content[found.end() :]
    return content


def render_write(result: WriteResult) -> str:
    return _page([f"Saved as {result.entry_id}, from {inline(result.source)}."], result.note)


def render_delete(result: DeleteResult) -> str:
    return f"Deleted the {result.deleted} {inline(result.entry_id)}."


def progress_line(progress: AuditProgress) -> str:
    counts = {"left": progress.rounds_left, "findings": progress.findings, "unsure": progress.unsure}
    return f"Rounds closed: {progress.rounds}, {inline({name: n for name, n in counts.items() if n is not None})}."


def audit_line(state: AuditState) -> str:
    unsure = f" Unsure, and waiting for `wire edges --verdict unsure`: {state.unsure}." if state.unsure else ""
    counts = f" Rounds: {state.rounds}, findings: {state.findings}." if state.rounds or state.findings else ""
    return f"{state.summary}{counts}{unsure}"


def render_audit(result: AuditResult) -> str:
    parts = [f"Round: {result.round or 'none'}. {progress_line(result.progress)}"]
    for entry in result.entries:
        place = entry.provenance
        facts = {"source": place.source, "section": place.section_header, "changed": place.changed_at}
        about = " · ".join(f"{name}: {inline(value)}" for name, value in facts.items() if value)
        parts.append(f"### {entry.id}\n{about}\n{quoted(entry.content)}")
    return _page(parts, result.note)


def render_report(result: ReportResult) -> str:
    refused = (f"Refused findings[{one.index}]: {inline(one.reason)}" for one in result.refused)
    lines = [f"Recorded: {', '.join(result.recorded) or 'nothing'}.", *refused, progress_line(result.progress)]
    return _page(["\n".join(lines)], result.note)


def render_explore(result: ExploreResult) -> str:
    if result.rows is not None:
        return _page([_count(len(result.rows), result.total_count, "Rows"), *_rows(result.rows)], result.note)
    parts = [f"Description: {inline(result.description)}"] if result.description else []
    kinds = result.entity_types or []
    if len(kinds) == 1 and result.files is None:
        parts += _one_type(kinds[0])
    else:
        listed = [[k.name, k.count, k.source, [f"{field.name} ({field.type})" for field in k.fields]] for k in kinds]
        parts.append(table(["entityType", "count", "source", "fields"], listed))
    counts = {
        "Files": result.files,
        "Not current": result.standings,
        "Folders": result.folders,
        "Tags": result.tags,
        "Relationships": result.relationships,
    }
    lines = [f"{name}: {_counted(found)}" for name, found in counts.items() if found]
    lines += [f"Dates: {inline(result.date_range)}"] if result.date_range else []
    lines += [f"Audit: {audit_line(result.audit)}"] if result.audit else []
    parts += ["\n".join(lines)] if lines else []
    for name, problems in {"failed": result.failed, "warning": result.warnings, "skipped": result.skipped}.items():
        parts += (
            [table([name, "reason"], [[problem.source, problem.reason] for problem in problems])] if problems else []
        )
    return _page(parts, result.note)


def _one_type(kind: EntityType) -> list[str]:
    fields = [[f.name, f.type, f.filled, f.min, f.max, f.common and _counted(f.common)] for f in kind.fields]
    opening = f"Type {inline(kind.name)}, count {kind.count}" + (f", from {inline(kind.source)}" if kind.source else "")
    samples = ["Samples:", *_rows(kind.samples)] if kind.samples else []
    return [opening, table(["field", "type", "filled", "min", "max", "common values"], fields), *samples]


def _rows(rows: Sequence[EntityRow]) -> Iterator[str]:
    for kind, grouped in groupby(rows, lambda row: row.entity_type):
        group = list(grouped)
        sources = {row.source for row in group}
        shared = sources.pop() if len(sources) == 1 else None
        yield f"Type: {inline(kind)}" + (f" · source: {inline(shared)}" if shared else "")
        own = [{"source": None if shared or r.source == r.id else r.source, **(r.provenance or {})} for r in group]
        if all(
            len(inline(value)) <= LONGEST_CELL and not _is_nested(value)
            for row in group
            for value in row.fields.values()
        ):
            extra = list(dict.fromkeys(name for facts in own for name, value in facts.items() if value))
            names = list(dict.fromkeys(name for row in group for name in row.fields))
            cells = [[r.id, *map(o.get, extra), *map(r.fields.get, names)] for r, o in zip(group, own, strict=True)]
            yield table(["id", *extra, *names], cells)
        else:
            yield from (_long_row(row, facts) for row, facts in zip(group, own, strict=True))


def _is_nested(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, dict) for item in value)


def _long_row(row: EntityRow, facts: dict[str, Any]) -> str:
    values = [*((name, value) for name, value in facts.items() if value), *row.fields.items()]
    lines = [f"### id: {inline(row.id)}", *(f"- {inline(n)}: {inline(v)}" for n, v in values if not _is_nested(v))]
    for name, items in values:
        if _is_nested(items):
            header = list(dict.fromkeys(key for item in items for key in item))
            lines += [f"- {inline(name)}:", "", table(header, [[item.get(key) for key in header] for item in items])]
    return "\n".join(lines)
