"""What an ingest or a repair did."""

from pydantic import BaseModel


class Remark(BaseModel):
    source: str
    reason: str


class IngestReport(BaseModel):
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    removed: int = 0
    embedded: int = 0  # entries sent to the model
    skipped: list[Remark] = []
    failed: list[Remark] = []
    warnings: list[Remark] = []
    upgrades: list[str] = []  # what was done again because newer code does it otherwise


class RepairReport(BaseModel):
    found: list[str] = []  # nothing: the container was whole
    done: list[str] = []
    lost: list[str] = []  # of what no ingest can make again
    ingest: IngestReport | None = None  # that made the missing rows again
