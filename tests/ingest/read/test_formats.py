import random
import shutil

import pytest

from tests import samples
from tests.ingest.read.support import text_of
from tests.samples import PHRASE, SAMPLES
from tests.support import Folder


@pytest.fixture(scope="module")
def zoo(tmp_path_factory):
    zoo = Folder(tmp_path_factory.mktemp("zoo"))
    report = zoo.ingest({name: data for name, (data, _) in SAMPLES.items()})
    assert (report.failed, report.warnings, report.skipped) == ([], [], [])
    return zoo


@pytest.mark.parametrize("name", SAMPLES)
def test_each_format_gives_its_words_and_the_place_to_cite(zoo, name):
    best = zoo.container.search(PHRASE, source=f"docs/{name}").matches[0]
    assert PHRASE in best.content
    assert SAMPLES[name][1].items() <= best.provenance.data().items()


def test_pages_lose_their_furniture_and_transcripts_keep_their_speakers():
    assert text_of("a.html", SAMPLES["a.html"][0]) == f"# Zoo\n\n## Pool\n\n{PHRASE}."
    assert text_of("a.vtt", SAMPLES["a.vtt"][0]) == f"[00:01:02] Keeper: {PHRASE} yes"
    assert text_of("a.srt", SAMPLES["a.srt"][0]) == f"[01:00:02] Keeper: {PHRASE} 7"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *(
            ("Größe: 15 € für “señor”\nnächste Zeile", name)
            for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
        ),
        ("これは日本語で書かれた短い文章です。会議は明日の午後に始まります。", "cp932"),
        ("Это короткий текст на русском языке о завтрашнем собрании.", "cp1251"),
    ],
)
def test_text_reads_the_same_however_it_was_saved(text, encoding):
    assert text_of("a.TXT", text.replace("\n", "\r\n").encode(encoding)) == text


def test_a_pdf_can_supersede_a_word_file(folder):
    new = samples.pdf(["# Parking memo", "This memo replaces the Parking Policy."])
    assert folder.relate({"new.pdf": new, "old.docx": samples.word("Parking Policy", "Park anywhere.")}) == [
        ("supersedes", "document", "new.pdf", "old.docx")
    ]


def test_a_corrupt_locked_or_half_scanned_pdf_is_named_and_the_rest_go_in(folder, monkeypatch):
    monkeypatch.setenv("PATH", "")  # no tesseract
    page = [f"{PHRASE}."]
    files = {"good.md": "Fine.", "corrupt.pdf": b"%PDF-1.4 junk", "locked.pdf": samples.pdf(page, password="x")}
    report = folder.ingest(
        {**files, "half.pdf": samples.pdf(page, page, scanned=[2]), "scan.pdf": samples.pdf(page, scanned=[1])}
    )
    causes = {problem.source: problem.reason for problem in [*report.failed, *report.warnings]}
    expected = {"corrupt": "damaged", "locked": "password", "half": "no text on page 2", "scan": "install tesseract"}
    assert (report.added, [cause in causes[f"docs/{name}.pdf"] for name, cause in expected.items()]) == (2, [True] * 4)
    overview = folder.container.explore()
    assert (overview.files, overview.failed) == (
        {"ingested": 2, "skipped": 0, "failed": 3},
        folder.container.status().failed,
    )


@pytest.mark.skipif(not shutil.which("tesseract"), reason="needs tesseract")
def test_a_scanned_page_goes_through_tesseract():
    assert PHRASE in text_of("a.pdf", samples.pdf([f"{PHRASE}."], scanned=[1]))


@pytest.mark.skipif(not shutil.which("tesseract"), reason="needs tesseract")
def test_a_language_that_tesseract_lacks_is_named(folder, monkeypatch):
    monkeypatch.setenv("WIRE_OCR_LANGUAGES", "klingon")
    page = [f"{PHRASE}."]
    report = folder.ingest(
        {"scan.pdf": samples.pdf(page, scanned=[1]), "half.pdf": samples.pdf(page, page, scanned=[2])}
    )
    assert "tesseract lacks the language klingon" in report.failed[0].reason
    assert "tesseract lacks the language klingon" in report.warnings[0].reason


def test_damaged_files_fail_clearly_or_go_in_and_never_stop_the_rest(folder):
    draw = random.Random(7)
    for name, (data, _) in SAMPLES.items():
        for attempt in range(4):
            flipped = bytearray(data)
            for _ in range(1 + len(data) // 300):
                flipped[draw.randrange(len(data))] = draw.randrange(256)
            folder.write(
                {
                    f"cut{attempt}-{name}": data[: draw.randrange(1, len(data) - 10)],
                    f"flip{attempt}-{name}": bytes(flipped),
                }
            )
    report = folder.ingest()
    assert report.added + len(report.failed) + len(report.skipped) == 8 * len(SAMPLES)
    assert all("Traceback" not in problem.reason and ";" in problem.reason for problem in report.failed)
    troubled = {problem.source for problem in [*report.failed, *report.warnings]}
    sealed = "PDF docx pptx xlsx odt odp rtf epub json xml rss ipynb".split()  # these can tell that they were cut
    assert {f"docs/cut{attempt}-a.{ending}" for ending in sealed for attempt in range(4)} <= troubled


def test_files_that_would_explode_or_reach_outside_are_refused(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("WIRE_MAX_UNPACKED_MB", "1")
    monkeypatch.setenv("WIRE_MAX_FILE_MB", "1")
    secret = tmp_path / "secret.txt"
    secret.write_text("swordfish")
    laughs = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))
    causes = {
        "bomb.docx": (samples.zipped({"word/document.xml": " " * 2_000_000}), "WIRE_MAX_UNPACKED_MB"),
        "deep.json": ("[" * 100_000 + "]" * 100_000, "nested too deeply"),
        "entity.xml": (f'<!DOCTYPE a [<!ENTITY s SYSTEM "{secret.as_uri()}">]><a>&s;</a>', "entities"),
        "large.txt": ("word " * 300_000, "WIRE_MAX_FILE_MB"),
        "laughs.yaml": (laughs, "aliases"),
    }
    report = folder.ingest(
        {**{name: data for name, (data, _) in causes.items()}, "include.rst": f".. include:: {secret}"}
    )
    assert [cause in problem.reason for problem, (_, cause) in zip(report.failed, causes.values(), strict=True)] == [
        True
    ] * 5
    assert "swordfish" not in folder.entries("include.rst")[0].content


@pytest.mark.parametrize(("fate", "cause"), [("hangs", "took over 5 s"), ("crashes", "parser crashed")])
def test_a_file_that_hangs_or_crashes_its_parser_fails_alone(folder, tmp_path, monkeypatch, fate, cause):
    """A stand-in for tesseract stalls the real worker, or kills it."""
    tool = tmp_path / "bin" / "tesseract"
    tool.parent.mkdir()
    tool.write_text(
        "#!/bin/sh\n" + ("while kill -0 $PPID; do /bin/sleep 1; done" if fate == "hangs" else "kill -SEGV $PPID")
    )
    tool.chmod(0o755)
    monkeypatch.setenv("PATH", str(tool.parent))
    monkeypatch.setenv("WIRE_MAX_READ_SECONDS", "5" if fate == "hangs" else "600")
    report = folder.ingest({"a.md": "Before.", "b.pdf": samples.pdf(["x"], scanned=[1]), "c.md": "After."})
    assert (report.added, [(problem.source, cause in problem.reason) for problem in report.failed]) == (
        2,
        [("docs/b.pdf", True)],
    )
