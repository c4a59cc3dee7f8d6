"""A hash of what each stage makes of the fixtures, beside the versions that made it. To record them: make versions"""

import json
import sys
import tempfile
import zlib
from collections import defaultdict
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np

from ingest.embed.stage import passage_text
from ingest.models.cache import JUDGE_MODEL, SENTENCE_MODEL
from ingest.models.vectors import unit
from ingest.read.formats import READERS, ending_of, reader_for
from ingest.read.prepare import Job, prepare
from ingest.relate.audit.rivals import PIECE
from ingest.relate.inferred.claims import statement_text
from ingest.runtime import versions
from ingest.runtime.ids import digest
from ingest.text.keywords import stems
from tests.samples import SAMPLES
from tests.support import ROOT
from wire_server import Container

RECORD = Path(__file__).with_name("outputs.json")
CORPORA = [ROOT / "fixtures" / name / "docs" for name in ("handbook", "clinic")]
NEEDS = {"vectors": [], "sentences": [], "declared": [], "inferred": ["vectors", "sentences"]}
NEEDS["rivals"] = NEEDS["inferred"]


class WordCounts:
    """In place of the models, whose last digits differ between processors, and with them the edges near a limit."""

    card = SimpleNamespace(labels=["contradiction", "entailment", "neutral"])

    def embed(self, texts):
        counts = np.zeros((len(texts), 384))
        for row, text in zip(counts, texts, strict=True):
            for hashed in (zlib.crc32(word.encode()) for word in stems(text)):
                row[hashed % 384] += 1 + hashed / 2**32  # uneven, so that no two neighbours tie
        return unit(counts)

    def score(self, pairs):
        return np.array([np.frombuffer(digest(*pair).encode()[:3], np.uint8) % 8.0 for pair in pairs])


def _files():
    samples = {name: data for name, (data, _) in SAMPLES.items()}
    corpora = [path for corpus in CORPORA for path in sorted(corpus.rglob("*")) if path.is_file()]
    return samples | {path.relative_to(ROOT).as_posix(): path.read_bytes() for path in corpora}


def _text_stages(made):
    for name, data in _files().items():
        made[f"reader {READERS[ending_of(name)].partition('.')[0]}"].append(reader_for(name)(data))
        prepared = prepare(Job(name, data))
        records = prepared.records.to_pylist() if prepared.tables else []
        made["chunker"] += [prepared.chunks, records, prepared.tables, prepared.metadata, prepared.warnings]


def _later_stages(made):
    stand_in = {"return_value": WordCounts()}
    with (
        tempfile.TemporaryDirectory() as scratch,
        patch("ingest.embed.stage.load", **stand_in),
        patch("ingest.relate.inferred.stage.load", **stand_in),
    ):
        container = Container.open(Path(scratch))
        container.ingest(CORPORA, model="fast")
        entries, edges = container.store.read(lambda snapshot: (snapshot.entries({}), snapshot.edges()))
        pieces = np.frombuffer(b"".join(container.store.read(lambda s: s.column("rivals", "pieces"))), PIECE)
    # The weights as one figure, since their last digits differ between processors.
    made["rivals"] = [
        *sorted(pieces[["mark", "size", "section"]].tolist()),
        f"{pieces['weights'].sum(dtype=float):.3g}",
    ]
    made["vectors"] = [passage_text(entry) for entry in entries]
    made["sentences"] = [
        SENTENCE_MODEL,
        *(statement_text(entry, span) for entry in entries for span in entry.statements),
    ]
    made["declared"] = sorted(repr(edge) for edge in edges if edge.owner)
    made["inferred"] = [JUDGE_MODEL, *sorted((edge.id, edge.finder) for edge in edges if not edge.owner)]


def _versions(stage):
    """Its own, and those of the stages before it: their output is its input."""
    if stage.startswith("reader "):
        return versions.text_version(stage.removeprefix("reader ")).partition(".")[0]
    later = [versions.STAGES[name] for name in (*NEEDS[stage], stage)] if stage in NEEDS else []
    return ".".join(map(str, [versions.text_version("mail"), *later]))


def outputs():
    made = defaultdict(list)
    _text_stages(made)
    _later_stages(made)
    return {
        s: {"versions": _versions(s), "items": len(out), "hash": digest(repr(out))} for s, out in sorted(made.items())
    }


def unversioned(now, recorded):
    """The stages whose output has changed while no version that bears on it has."""
    return [
        s
        for s, one in now.items()
        if s in recorded and one != recorded[s] and one["versions"] == recorded[s]["versions"]
    ]


if __name__ == "__main__":
    found = outputs()
    if "--fixtures-changed" not in sys.argv and (stages := unversioned(found, json.loads(RECORD.read_text()))):
        sys.exit(f"Raise the version of {', '.join(stages)} in ingest/runtime/versions.py first.")
    RECORD.write_text(json.dumps(found, indent=1) + "\n")
