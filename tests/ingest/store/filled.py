"""A small container with one of everything that people make, and what must be the same after any harm."""

import os
import shutil

from tests.support import contents
from wire_server import Container
from wire_server.serve import keys

FILES = {
    "a.md": "# Policy\n\nThe parking fee is $5 a day.\n\n## Bicycles\n\nThe bicycle shed closes at 8 pm.",
    "b.md": "# Staff FAQ\n\nThe parking fee is $9 a day. See [the policy](a.md).",
    "bays.csv": "bay,level,spaces\nA,upper,10\nB,lower,20",
    "private.md": "Not for the index.",
}
QUERIES = ("parking fee", "when does the bike store shut?", "upper bay", "umbrella")


def fill(folder):
    container = folder.container
    folder.ingest(FILES, graph=True, description="Parking", tags=["site"], exclude="private.md")
    edges = {edge.type: edge.id for edge in container.edges()}
    container.confirm(edges["contradicts"])
    container.reject(edges["elaborates"])
    shed = folder.entries("a.md")[1].id
    container.write("The shed is open all night.", links={"to": shed, "type": "supersedes"}, tags="bikes")
    container.write("Remember the umbrella.", id=container.write("Remember the hat.").entry_id, metadata={"rain": 1})
    container.delete(container.write("Forget the umbrella.").entry_id)
    keys.create(container.store, "reader", [], 5)
    return state(container)


def state(container):
    def matches(query):
        return [(m.id, m.score, m.content, m.hints) for m in container.search(query).matches]

    return container.export(), contents(container), [matches(query) for query in QUERIES]


def on_disk(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and "locks" not in path.parts}


HARMS = {
    "emptied": lambda path: os.truncate(path, 0),
    "cut short": lambda path: os.truncate(path, path.stat().st_size // 2),
    "deleted": lambda path: path.unlink(),
}


def files_of(folder):
    return sorted(path.relative_to(folder.location) for path in folder.location.rglob("*") if path.is_file())


def harm_and_repair(folder, before, file, harm, location):
    """In a copy at `location`. Gives whether the container needed that file."""
    shutil.copytree(folder.location, location)
    HARMS[harm](location / file)
    damaged = Container.open(location)
    assert damaged.export() == before[0]
    named = damaged.status().damage
    report = damaged.repair()
    assert (bool(named), report.lost) == (bool(report.found), [])
    repaired = Container.open(location)
    repaired.ingest()
    assert repaired.status().damage is None
    assert state(repaired) == before
    shutil.rmtree(location)
    return bool(named)
