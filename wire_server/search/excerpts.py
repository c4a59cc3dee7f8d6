"""The relevant part of a weaker match, in the source's own words."""

from collections.abc import Sequence

from ingest.api.reading import Floats, bm25
from ingest.api.store import HEADING, SENTENCE, Entry, Span
from ingest.api.text import keywords

CUT = "…"
LEAST_SAVING = 60  # characters; the marks of an excerpt cost some
SIMILARITY_WEIGHT = 2.0  # cosines within a chunk spread over about half of the range
NEIGHBOUR_WEIGHT = 0.25  # evidence runs over several sentences


def excerpts(
    entries: Sequence[Entry],
    sizes: Sequence[float],
    words: list[str],
    similarities: dict[str, Floats],
    kept: dict[str, list[int]],
) -> list[str | None]:
    """For each entry about `size` characters of it, or None where it should stay whole. `kept` statements stay in."""
    long = [e for e, size in zip(entries, sizes, strict=True) if len(e.text) > size + LEAST_SAVING and _is_prose(e)]
    scores = iter(bm25([keywords(e.text[span.start : span.end]) for e in long for span in e.statements], words))
    by_id = {entry.id: [next(scores) for _ in entry.statements] for entry in long}
    return [
        _excerpt(entry, size, _relevance(by_id[entry.id], similarities.get(entry.id)), kept[entry.id])
        if entry.id in by_id
        else None
        for entry, size in zip(entries, sizes, strict=True)
    ]


def _is_prose(entry: Entry) -> bool:
    """Code and tables are read whole."""
    return len(entry.statements) > 1 and all(span.kind in (SENTENCE, HEADING) for span in entry.spans)


def _relevance(lexical: list[float], cosines: Floats | None) -> list[float] | None:
    own = [score / (max(lexical) or 1) for score in lexical]
    if cosines is not None:
        own = [
            score + SIMILARITY_WEIGHT * float(cosine - cosines.min())
            for score, cosine in zip(own, cosines, strict=True)
        ]
    if not any(own):
        return None  # it matched by meaning, and there is nothing to say where
    padded = [0.0, *own, 0.0]
    return [score + NEIGHBOUR_WEIGHT * max(padded[at], padded[at + 2]) for at, score in enumerate(own)]


def _excerpt(entry: Entry, size: float, relevance: list[float] | None, kept: list[int]) -> str | None:
    if relevance is None:
        return None
    spans = entry.statements
    chosen: set[int] = set()
    for at in sorted(range(len(spans)), key=lambda at: -relevance[at]):
        if chosen and sum(spans[n].end - spans[n].start for n in chosen) + (spans[at].end - spans[at].start) / 2 > size:
            break
        chosen.add(at)
    chosen.update(kept)
    runs: list[Span] = []
    for at in sorted(chosen):
        runs.append(runs.pop()._replace(end=spans[at].end) if at - 1 in chosen else spans[at])
    pieces = [entry.text[run.start : run.end] for run in runs]
    text = f"{CUT} " * (0 not in chosen) + f" {CUT} ".join(pieces) + f" {CUT}" * (len(spans) - 1 not in chosen)
    return text if len(chosen) < len(spans) and len(text) + LEAST_SAVING < len(entry.text) else None
