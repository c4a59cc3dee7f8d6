import operator
import os
import random
import shutil
import subprocess
import sys
import threading
import time

import pytest

from ingest.runtime.errors import StoreError, WireError
from ingest.store import upkeep
from tests.ingest.store.filled import on_disk
from tests.support import WIRE, Folder, contents, copy_of, environment, unprivileged, wire, wire_json
from wire_server import Container
from wire_server.serve import keys

FILES = {"a.md": "# Policy\n\nThe parking fee is $5 a day.", "b.md": "# Staff FAQ\n\nThe parking fee is $9 a day."}
WORKER = """
import sys
from wire_server.cli.common import open_container
container = open_container(sys.argv[1])
container.status()
print("ready", flush=True)
while True:
    for step in sys.argv[3:]:
        if step == "ingest":
            container.ingest(sys.argv[2], model="fast")
        else:
            print(container.write("Remember the umbrella.").entry_id, flush=True)
"""


def with_note_and_verdict(folder):
    folder.ingest(FILES, graph=True, description="Parking", tags=["site"])
    folder.container.confirm(folder.container.edges()[0].id)
    folder.container.write("Remember the umbrella.", links={"to": "docs/a.md", "type": "elaborates"})
    return contents(folder.container)


def test_export_and_import_carry_notes_verdicts_keys_and_settings(folder, tmp_path):
    before = with_note_and_verdict(folder)
    keys.create(folder.container.store, "reader", [], 5)
    wire("export", tmp_path / "saved.json", "-c", folder.location)
    assert wire_json("import", tmp_path / "saved.json", "-c", tmp_path / "new") == {
        "notes": 1,
        "verdicts": 1,
        "keys": 1,
        "paths": 1,
    }
    new = Container.open(tmp_path / "new")
    new.ingest()
    assert (contents(new), new.export()) == (before, folder.container.export())
    assert set(new.restore(folder.container.export()).values()) == {0}
    with pytest.raises(WireError, match="Nothing was changed"):
        new.restore('{"wire_export": 2}')


def test_re_embedding_keeps_notes_and_verdicts(folder):
    before = with_note_and_verdict(folder)
    assert folder.ingest(model="default", re_embed=True, graph=True).embedded == 3
    assert contents(folder.container) == before


def test_purge_erases_the_text_from_disk(folder):
    folder.relate(
        {**FILES, "secret.md": "# Zqxjsecret\n\nThe Zqxjsecret is in [the policy](a.md).", "t.csv": "a,b\nzqxjsecret,1"}
    )
    folder.container.delete(folder.container.write("More on zqxjsecret.").entry_id)
    folder.container.write("Harmless.", id=folder.container.write("At first zqxjsecret.").entry_id)
    assert any(b"qxjsecret" in data for data in on_disk(folder.location).values())
    tables = set((folder.location / "tables").iterdir())
    folder.container.remove("docs/secret.md", "docs/t.csv", purge=True)
    assert not any(b"qxjsecret" in data for data in on_disk(folder.location).values())
    assert not tables & set((folder.location / "tables").iterdir())  # nor can it linger compressed
    assert (sorted(folder.found("parking", source="docs")), len(folder.edges())) == (["a.md", "b.md"], 1)


@pytest.mark.skipif(sys.platform != "linux", reason="needs setpriv")
def test_a_read_only_container_is_searchable_and_refuses_writes_clearly(folder):
    folder.ingest(FILES)
    folder.write({"c.md": "New."})
    before = on_disk(folder.location)
    subprocess.run(["chmod", "-R", "a-w", folder.location], check=True)
    search, ingest = (
        subprocess.run(unprivileged([*WIRE, *c, "-c", folder.location]), capture_output=True, text=True)
        for c in (["search", "fee"], ["ingest"])
    )
    subprocess.run(["chmod", "-R", "u+w", folder.location], check=True)
    assert ("parking fee" in search.stdout, ingest.returncode, "read-only" in ingest.stderr) == (True, 1, True)
    assert on_disk(folder.location) == before


def test_a_full_disk_gives_a_clear_error_and_loses_nothing(folder, tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", disk], capture_output=True).returncode:
        pytest.skip("needs the right to mount a small file system")
    try:
        before = with_note_and_verdict(folder)
        container = copy_of(folder.container, disk / "container")
        folder.write({f"{n}.md": os.urandom(40).hex(" ") * 5 for n in range(40)})
        for spare in (0, 8192, 20_000):
            (disk / "filler").write_bytes(b"")
            (disk / "filler").write_bytes(bytes(shutil.disk_usage(disk).free - spare))
            for attempt in (container.ingest, lambda: container.write("Lost?")):
                with pytest.raises(StoreError, match="no space left"):
                    attempt()
            assert contents(container) == before
        (disk / "filler").unlink()
        assert container.ingest().added == 40
    finally:
        subprocess.run(["umount", "-l", disk], check=True)


def test_kills_lose_no_note_and_the_next_ingest_equals_a_clean_one(folder, tmp_path):
    draw, acknowledged = random.Random(11), []
    folder.relate(FILES)
    for kill in range(6):  # tests/benchmarks/kills.py makes 200
        folder.write(
            {
                f"{n}.md": f"# Guide {n}\n\nSee [the policy](a.md). Gate {n} closes at {kill % 9 + 1} pm."
                for n in draw.sample(range(30), 6)
            }
        )
        (folder.path / f"{draw.randrange(30)}.md").unlink(missing_ok=True)
        steps = ["ingest", "write"] if kill % 3 else ["write"]
        worker = subprocess.Popen(
            [sys.executable, "-c", WORKER, folder.location, folder.path, *steps],
            stdout=subprocess.PIPE,
            text=True,
            env=environment(),
        )
        assert worker.stdout.readline() == "ready\n"
        if steps == ["write"]:  # however busy the machine, some notes are acknowledged
            acknowledged += worker.stdout.readline().split()
        time.sleep(draw.uniform(0, 2))
        worker.kill()
        acknowledged += worker.stdout.read().split()
        worker.communicate()
        assert folder.container.store.read(operator.methodcaller("by_id", acknowledged)).keys() == set(acknowledged)
        assert folder.found("parking fee", source="docs/a.md") == ["a.md"]
    folder.relate()
    clean = Folder(tmp_path, container="clean")
    clean.container.restore(folder.container.export())
    clean.relate()
    assert acknowledged
    assert contents(folder.container) == contents(clean.container)


def test_a_reader_never_sees_old_and_new_text_of_a_source_mixed(folder):
    def edition(number):
        return {"a.md": "\n\n".join(f"# Part {part}\n\nEdition {number}" for part in range(5))}

    folder.ingest(edition(0))
    writer = threading.Thread(target=lambda: [folder.ingest(edition(number)) for number in range(1, 8)])
    writer.start()
    reader, seen = Container.open(folder.location), set()
    while writer.is_alive():
        seen.add(tuple(match.content.split()[-1] for match in reader.search("edition").matches))
    assert len(seen) > 2
    assert all(len(editions) == 5 and len(set(editions)) == 1 for editions in seen)


def test_a_reader_whose_version_upkeep_erases_starts_again(folder):
    folder.ingest({"a.md": "Edition 0"})
    attempts = []

    def slow_read(snapshot):
        attempts.append(snapshot.manifest.serial)
        for number in range(1, 5) if len(attempts) == 1 else ():
            folder.ingest({"a.md": f"Edition {number}"})
        return [entry.text for entry in snapshot.entries({})]

    assert (Container.open(folder.location).store.read(slow_read), len(attempts)) == (["Edition 4"], 2)


QUITTING = """
import os, sys
from ingest.store import upkeep
from ingest.store.store import Store
upkeep.build_indexes = lambda *_: os._exit(9)  # the table is compacted and cleaned, and the commit not yet published
store = Store(sys.argv[1])
with store.commit() as commit:
    commit.manifest.tables["records"].commits = upkeep.MOST_COMMITS
upkeep.upkeep(store)
"""


def test_a_quit_during_upkeep_never_erases_the_published_version(folder):
    def table(name, rows):
        return {name: "order,total\n" + "\n".join(f"{name}{n},{n}" for n in range(rows))}

    folder.ingest(table("a.csv", 2500))
    folder.ingest(table("b.csv", 10))  # too few for upkeep, so that the next one has something to compact
    for _ in range(2):
        assert subprocess.run([sys.executable, "-c", QUITTING, folder.location]).returncode == 9
        reopened = Container.open(folder.location)
        assert (reopened.status().damage, reopened.explore(entityType="a", mode="list").total_count) == (None, 2500)
    assert folder.ingest(table("c.csv", 10)).added == 1


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="needs tzset")
def test_upkeep_works_across_the_autumn_clock_change(folder, monkeypatch):
    folder.ingest({"a.md": "Summer."})
    time.sleep(1.1)
    summer = time.gmtime(time.time() + 3600)
    with monkeypatch.context() as patch:  # a zone whose summer time ended this very second
        begins, ends = (summer.tm_yday + 180) % 365, f"{summer.tm_yday - 1}/{time.strftime('%H:%M:%S', summer)}"
        patch.setenv("TZ", f"WIN0SUM,{begins},{ends}")
        time.tzset()
        try:
            with folder.container.store.commit() as commit:
                commit.manifest.tables["chunks"].commits = upkeep.MOST_COMMITS
            upkeep.upkeep(folder.container.store)
        finally:
            patch.undo()
            time.tzset()
    assert folder.container.store.manifest().tables["chunks"].commits == 0
