"""The version of each stage's code. Raise one when the stage's output changes, and the next ingest does it again.

`make versions` then records the new output; until it has, tests/ingest/test_versions.py fails.
"""

# By module of ingest.read.formats; one that is not listed is at 1. A source's stamp holds its reader's and the
# chunker's. Sources whose rows come out the same keep their vectors and edges.
READERS: dict[str, int] = dict.fromkeys(
    "code delimited epub html mail markdown notebook pdf plain spreadsheet structured transcript xml".split(), 2
)
CHUNKER = 7  # also titles, dates, signs, terms and keywords
HISTORY = 1  # a source's row in `changes` holds it

# The manifest holds these. Raising one does that stage again for every source.
STAGES = {"vectors": 1, "sentences": 1, "declared": 2, "inferred": 3, "rivals": 1}


def text_version(reader: str) -> str:
    """A message's attachments go through all the other readers."""
    raised = sum(version - 1 for module, version in READERS.items() if reader in (module, "mail", "outlook"))
    return f"{1 + raised}.{CHUNKER}"
