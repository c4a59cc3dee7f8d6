"""The one small file that says what a container holds. Replacing it is what makes a commit visible."""

import json
from typing import Any

from pydantic import BaseModel, Field

from ingest.models.cache import ModelName
from ingest.models.stock import ALIASES
from ingest.runtime.errors import StoreError
from ingest.runtime.ids import digest
from ingest.runtime.versions import STAGES

FORMAT_VERSION = 2
MANIFEST = "manifest.json"
STALE = f"its {MANIFEST} is older than the rest"


class Reading(BaseModel, frozen=True):
    """How to settle what a file alone cannot say."""

    date_order: str | None = None  # dmy or mdy
    decimal: str | None = None  # point or comma
    encoding: str | None = Field(default=None, exclude_if=lambda name: name is None)  # of text that is not Unicode


class Root(BaseModel):
    """A folder or file that was ingested."""

    path: str
    prefix: str
    tags: dict[str, list[str]] = {}  # by path inside the root; "" is all of it
    excludes: list[str] = []
    removed: list[str] = []  # paths inside it that `wire remove` took out
    reading: Reading = Reading()
    cloud_files: bool = Field(default=False, exclude_if=lambda wanted: not wanted)  # download placeholders
    identity: str = ""  # device and inode, to tell an emptied folder from an empty mount point


class TableState(BaseModel):
    folder: str
    version: int
    rows: int = 0
    commits: int = 0  # since the last upkeep
    changed: int = 0  # rows, since the last upkeep
    indexed: int = 0  # rows when the vector index was trained


class Counts(BaseModel):
    sources: int = 0
    embeddable: int = 0
    unread: int = 0  # files that an ingest has found and not yet read
    folders: dict[str, int] = {}
    revision: str = ""  # changes when any source does


class Manifest(BaseModel):
    format_version: int = FORMAT_VERSION
    serial: int = 0
    description: str = ""
    model: ModelName | None = None
    graph: bool = True  # False: the last ingest left relating out
    resolved: str = ""  # the revision of the sources that references were last resolved against
    sweep: bool = False  # some edges are an older finder's, and go once every source has been related again
    roots: list[Root] = []
    counts: Counts = Counts()
    tables: dict[str, TableState] = {}
    journal: dict[str, list[str]] = {}  # each kind's segments, oldest first
    versions: dict[str, int] = Field(default_factory=STAGES.copy)  # of the code that made each stage's rows

    def settings(self) -> dict[str, Any]:
        """What a person chose."""
        return self.model_dump(mode="json", include={"description", "model", "graph", "roots"})

    def state_of(self, name: str) -> object:
        """Changes whenever this table, or this kind in the journal, does."""
        table = self.tables.get(name)
        return (table.folder, table.version) if table else tuple(self.journal.get(name, ()))

    def rows(self, table: str) -> int:
        return self.tables[table].rows if table in self.tables else 0

    @property
    def scores_sentences(self) -> bool:
        """Whether search uses the sentence vectors. Their model is English, so it has no say beside a chosen one."""
        return bool(self.rows("sentences") and self.model and self.model.name in (ALIASES["default"], ALIASES["fast"]))

    def pending(self) -> dict[str, int]:
        """Files to read, entries to embed and sources to relate."""
        work = {
            "files": self.counts.unread,
            "vectors": self.counts.embeddable - self.rows("vectors"),
            "relationships": self.counts.sources - self.rows("related"),
        }
        return {stage: amount for stage, amount in work.items() if amount > 0}


def encode_manifest(manifest: Manifest) -> bytes:
    fields = manifest.model_dump(mode="json")
    return json.dumps({**fields, "checksum": digest(json.dumps(fields))}, indent=1).encode()


def parse_manifest(data: bytes, uri: str) -> Manifest | None:
    """None for anything but a whole manifest: a part that is left to its default would be forgotten."""
    try:
        given = json.loads(data)
        if given["format_version"] > FORMAT_VERSION:
            raise StoreError(
                f"The container at {uri} has format {given['format_version']}, newer than the format "
                f"{FORMAT_VERSION} that this version of wire reads. It was left untouched. Upgrade wire-server."
            )
        if given["format_version"] == 1:
            whole = given.keys() >= {"serial", "roots", "counts", "tables"} and "checksum" not in given
            given["versions"] = dict.fromkeys(STAGES, 1)
        else:
            whole = given.pop("checksum") == digest(json.dumps(given))
        return Manifest.model_validate(given) if whole else None
    except (ValueError, KeyError, TypeError):
        return None


def is_stale(manifest: Manifest, copy: Manifest | None) -> bool:
    """A crash leaves the copy one commit ahead at most. More means that an old manifest was put back."""
    return copy is not None and copy.serial > manifest.serial + 1
