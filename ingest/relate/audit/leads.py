"""What a finding suggests reading next: the other passages that state either side, beside the opposite one."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ingest.relate.audit.board import Board
from ingest.relate.audit.likeness import vocabulary_of
from ingest.relate.audit.pieces import Passage
from ingest.store.findings import Finding, Side
from ingest.store.schema import KEYWORD_TABLES
from ingest.store.snapshot import Snapshot
from ingest.text.keywords import keywords
from ingest.text.wording import readable

LEAD = np.dtype([("mark", "<i8"), ("rival", "<i8"), ("weight", "<f4")])
SEARCHED, LEADS = 60, 15  # entries and pieces, for each side
WORDS, TOPIC = 7.0, 2.0  # as for rivals: the exponents of a likeness in words, and in topic
WEIGHT = 150.0  # of all the leads of one side
IN_REASON = 4  # a word that the reader's reason repeats is what the dispute is about


def leads_of(snapshot: Snapshot, sides: Sequence[Side], reason: str) -> np.ndarray:
    vocabulary = vocabulary_of(snapshot)
    entries = snapshot.by_id([side.id for side in sides])
    quoted = [Passage(entries[side.id]).marks_of(side.lines) for side in sides]
    leads, stressed = [], set(keywords(reason))
    for side, opposite, rivals in zip(sides, sides[::-1], quoted[::-1], strict=True):
        weights = {
            word: vocabulary.rarity(word) * (IN_REASON if word in stressed else 1)
            for word in keywords(readable(side.quote))
        }
        rows = [row for table in KEYWORD_TABLES for row in snapshot.matching(table, list(weights), SEARCHED)]
        ids = [row["id"] for row in rows if row["source"] != opposite.source or side.source == opposite.source]
        topic = _closeness(snapshot, ids, list(entries))
        scores = {}
        for passage in map(Passage, snapshot.by_id(topic).values()):
            for piece in passage.pieces:
                words = set(keywords(" ".join(passage.lines[at] for at in piece.lines)))
                share = sum(weight for word, weight in weights.items() if word in words) / sum(weights.values())
                if share and not any(piece.mark in marks for marks in quoted):
                    scores[piece.mark] = np.exp(WORDS * share + TOPIC * topic[passage.entry.id])
        best = sorted(scores, key=lambda mark: (-scores[mark], mark))[:LEADS]
        total = sum(scores[mark] for mark in best)
        leads += [(mark, rival, WEIGHT * scores[mark] / total) for mark in best for rival in rivals[:1]]
    return np.array(leads, LEAD)


def copy_leads(board: Board, leading: Sequence[Finding], known: Sequence[Finding]) -> np.ndarray:
    """A copy may belong to another site or year, so it is read beside the other side, and never flagged unread."""
    copies = defaultdict(list)
    for piece in np.flatnonzero(board.originals != board.marks).tolist():
        copies[board.originals[piece]].append(piece)
    reported = {(side.id, rival) for one in known for side, rival in zip(one.sides, one.marks[::-1], strict=False)}
    leads = []
    for mark, rival in {
        pair for one in leading if len(one.marks) == 2 for pair in (tuple(one.marks), tuple(one.marks[::-1]))
    }:
        places = [piece for piece in copies[mark] if (board.ids[board.entries[piece]], rival) not in reported]
        leads += [(board.marks[piece], rival, WEIGHT / LEADS) for piece in places[:LEADS]]
    return np.array(sorted(leads), LEAD)


def _closeness(snapshot: Snapshot, ids: list[str], sides: list[str]) -> dict[str, float]:
    """Of each entry that has a vector, to the nearer side: 0 for the farthest, and 1 for a side itself."""
    (rows, vectors), own = snapshot.vectors({"id": ids}), snapshot.vectors({"id": sides})[1]
    if not (len(vectors) and len(own)):
        return {}
    cosines = (vectors @ own.T).max(axis=1)
    scaled = (cosines - cosines.min()) / max(1 - cosines.min(), 1e-6)
    return dict(zip(rows["id"].to_pylist(), scaled.tolist(), strict=True))
