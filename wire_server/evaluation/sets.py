"""Labelled sets, in the layout of fixtures/ or of BEIR."""

import csv
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, TypeVar
from urllib.parse import quote

from pydantic import BaseModel, Field, ValidationError

from ingest.api.runtime import BadRequestError, NotFoundError

M = TypeVar("M", bound=BaseModel)


class Place(BaseModel):
    file: str
    quote: str = ""

    def is_in(self, source: str) -> bool:
        return f"/{source}".endswith(f"/{self.file}")


class Question(BaseModel):
    question: str = Field(min_length=1)
    tier: str = "all"
    evidence: list[Place] = []
    stale: list[Place] = []
    relevant: dict[str, int] = {}  # grades, by file
    answer: str = ""


class Label(BaseModel):
    type: Literal["supersedes", "contradicts", "corroborates", "elaborates", "none"]
    start: Place = Field(alias="from")
    to: Place
    partial: bool = False
    optional: bool = False


class _Document(BaseModel):
    id: str = Field(alias="_id", coerce_numbers_to_str=True)
    title: str = ""
    text: str


@dataclass(frozen=True)
class LabelledSet:
    docs: Path | None  # None: the questions are about a container that exists
    questions: list[Question]
    labels: list[Label]
    unanswerable: list[str] = field(default_factory=list)


def load_set(folder: Path, scratch: Path, split: str = "test") -> LabelledSet:
    """A BEIR corpus is written out as files under `scratch`."""
    if (folder / "queries.jsonl").is_file():
        return _beir(folder, scratch / "docs", split)
    questions, labels, unanswerable = (folder / f"{name}.jsonl" for name in ("questions", "relations", "unanswerable"))
    if not any(map(Path.is_file, (questions, labels, unanswerable))):
        raise NotFoundError(
            f"{folder} holds no questions.jsonl, relations.jsonl or BEIR queries.jsonl. Check the path."
        )
    found = _lines(questions, Question) if questions.is_file() else []
    if blank := [q for q in found if not (q.evidence or q.answer or any(q.relevant.values()))]:
        raise BadRequestError(
            f"The question {blank[0].question!r} has nothing to be judged by. Give it evidence or relevant, or move it "
            "to unanswerable.jsonl."
        )
    return LabelledSet(
        folder / "docs" if (folder / "docs").is_dir() else None,
        found,
        _lines(labels, Label) if labels.is_file() else [],
        [one.question for one in _lines(unanswerable, Question)] if unanswerable.is_file() else [],
    )


def _lines(path: Path, model: type[M]) -> list[M]:
    found = []
    for number, line in enumerate(path.read_text(encoding="utf-8-sig", errors="replace").split("\n"), 1):
        try:
            found += [model.model_validate_json(line)] if line.strip() else []
        except ValidationError as error:
            problem = error.errors()[0]
            raise BadRequestError(
                f"{path}, line {number}: {' '.join(map(str, problem['loc']))} {problem['msg']}. Mend that line."
            ) from None
    return found


def _beir(folder: Path, docs: Path, split: str) -> LabelledSet:
    def file_of(document_id: str) -> str:
        return f"d{quote(document_id, safe='')}.md"  # an id may hold slashes, or start with a dot

    grades: dict[str, dict[str, int]] = defaultdict(dict)
    qrels = folder / "qrels" / f"{split}.tsv"
    if not qrels.is_file():
        raise NotFoundError(f"{qrels} does not exist. Choose another --split.")
    for row in csv.reader(qrels.read_text(encoding="utf-8").splitlines(), delimiter="\t"):
        if len(row) == 3 and row[2].isdecimal() and int(row[2]):
            grades[row[0]][file_of(row[1])] = int(row[2])
    docs.mkdir(parents=True, exist_ok=True)
    for document in _lines(folder / "corpus.jsonl", _Document):
        (docs / file_of(document.id)).write_text(
            f"# {document.title}\n\n{document.text}" if document.title else document.text, encoding="utf-8"
        )
    queries = _lines(folder / "queries.jsonl", _Document)
    return LabelledSet(
        docs, [Question(question=query.text, relevant=grades[query.id]) for query in queries if query.id in grades], []
    )
