"""What an ingest did."""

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
