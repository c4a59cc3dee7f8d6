import os
import random

import pytest

from ingest.discover.roots import RootOptions, enrol
from ingest.read.stage import sync_text
from ingest.relate.declared import stage
from ingest.relate.declared.stage import declare_pending
from ingest.stages.report import IngestReport
from ingest.stages.run import Run
from tests.support import Folder

OLD = "# 7. Queue in Redis\n\n## Status\n\nAccepted\n\n## Decision\n\nJobs wait in Redis."
POLICY = (
    "# Travel and Expense Policy\n\n## 2. Flights\n\nFly economy.\n\n## 3. Meals\n\nClaim up to sixty a day for "
    "dinner.\n\n## 4. Taxis\n\nKeep the taxi receipt."
)


def supersessions(folder, files):
    return [edge[1:] for edge in folder.relate(files) if edge[0] == "supersedes"]


def test_the_ways_that_authors_declare_a_successor(folder):
    declarations = [
        "---\nsupersedes: 0007-redis.md\n---\nText.",
        "---\nreplaces: [[0007-redis]]\n---\nText.",
        "Supercedes [7. Queue](0007-redis.md)",
        "Status: Accepted. Supersedes ADR-0007.",
        "Title: New\nReplaces: 6, 7\n\nText.",
        "Obsoletes: ADR 7",
        "Supersedes link:0007-redis.md[the first queue].",
        "> :warning: **ADR-16 has superseded ADR-7.**",
        "These rules supersede ADR 7 for all teams.",
        "Effective 1 May, this Memo No. 4 shall replace ADR 7.",
        "ADR 7 is superseded by this record.",
        "This record covers jobs. Mail is dealt with elsewhere. It takes the place of ADR 7.",
        "This memo supersedes the following:\n\n- ADR 7\n- the old poster",
        "| Status | Accepted |\n|---|---|\n| Supersedes | ADR 7 |",
        'This record replaces "Queue in Redis", which was slow.',
        "## Supersedes\n\n- [old][1]\n\n[1]: ./0007-redis.md",
    ]
    files = {
        f"{n}/{name}": text
        for n, new in enumerate(declarations)
        for name, text in {"0007-redis.md": OLD, "0016-new.md": new}.items()
    }
    assert supersessions(folder, files) == sorted(
        ("document", f"{n}/0016-new.md", f"{n}/0007-redis.md") for n in range(len(declarations))
    )


def test_the_ways_that_a_document_names_its_own_successor(folder):
    declarations = [
        ("md", "---\nsuperseded_by: 0016-new\n---\nText."),
        ("md", "## Status\n\nSuperseded by ADR 16"),
        ("md", "## Status\n\n⌛ Superseded [0016](0016-new.md)"),
        ("txt", "Title: Old\nSuperseded-By: 16\n\nText."),
        ("rst", ".. warning::\n\n   This record has been replaced by :doc:`0016-new`"),
    ]
    files = {
        f"{n}/{name}": text
        for n, (end, old) in enumerate(declarations)
        for name, text in {f"0007-old.{end}": old, "0016-new.md": "New."}.items()
    }
    assert supersessions(folder, files) == [
        ("document", f"{n}/0016-new.md", f"{n}/0007-old.{end}") for n, (end, _) in enumerate(declarations)
    ]


def test_negations_templates_and_proposals_make_no_edge(folder):
    texts = [
        "This record does not supersede ADR 7.",
        "If accepted, this would supersede ADR 7.",
        'When a decision changes, write "Superseded by ADR 7" in its status.',
        "Status: proposed | accepted | superseded by ADR 7",
        "```\nSupersedes: ADR 7\n```",
        *(f"Status: {status}\nSupersedes: ADR 7" for status in ("Rejected", "Under review", "Pending", "Declined")),
        "This record supersedes ADR 7 if the board approves it.",
        "In case of conflict, this record takes precedence over ADR 7.",
        "The new cache replaces 7 servers.",
    ]
    files = {f"00{20 + n}-x.md": text for n, text in enumerate(texts)}
    assert supersessions(folder, {**files, "0007-redis.md": OLD, "template.md": "Supersedes ADR 7"}) == []
    assert not any("0020-x.md" in edge for edge in folder.edges())


@pytest.mark.parametrize(
    ("declaration", "scope", "flagged"),
    [
        ("This memo replaces section 3 of the travel policy.", "section", [False, True, False]),
        (
            "This notice overrides the taxi receipt rule in the Travel and Expense Policy.",
            "statement",
            [False, False, True],
        ),
        ("This section replaces the travel policy section on meals.", "section", [False, True, False]),
        ("Owner: HR\nSupersedes: the travel policy (meals only)", "section", [False, True, False]),
        (
            "Owner: HR\nSupersedes: the travel policy\n\nWe change the meals part of the travel policy.",
            "section",
            [False, True, False],
        ),
        ("This memo replaces the travel policy.", "document", [True, True, True]),
    ],
)
def test_no_more_is_retired_than_was_named(folder, declaration, scope, flagged):
    assert supersessions(folder, {"memo.md": f"# Memo\n\n{declaration}", "travel.md": POLICY}) == [
        (scope, "memo.md", "travel.md")
    ]
    assert [bool(entry.hints.superseded_by) for entry in folder.entries("travel.md")] == flagged


def test_a_note_under_one_section_retires_only_that(folder):
    page = "# Jobs\n\n## Polling\n\nSuperseded by [the queue](queue.md).\n\n## Running\n\nStart it from the console."
    assert supersessions(folder, {"jobs.md": page, "queue.md": "Jobs wait."}) == [("section", "queue.md", "jobs.md")]


def test_a_record_is_known_by_its_folder_s_number_or_its_name_without_the_date(folder):
    files = {
        "kep/12-old/README.md": "Old.",
        "kep/34-new/README.md": "Title: New\nReplaces: KEP-12\n\nText.",
        "log/2024-01-02-use-redis.md": "---\nstatus: superseded by use-kafka\n---\nOld.",
        "log/2025-01-02-use-kafka.md": "New.",
    }
    names = list(files)
    assert supersessions(folder, files) == [("document", names[1], names[0]), ("document", names[3], names[2])]


def test_a_range_of_sections_retires_each(folder):
    folder.relate({"memo.md": "This memo supersedes sections 2 to 4 of the travel policy.", "travel.md": POLICY})
    assert [entry.hints.superseded_by[0].scope for entry in folder.entries("travel.md")] == ["section"] * 3


def test_links_wikilinks_references_and_titles_are_elaborated_by_their_targets(folder):
    mentions = {
        "link.md": "Read [this](ops/on%20call.md#paging).",
        "wiki.md": "Read [[on call|the page]].",
        "see.md": "For nights, see the on-call runbook.",
        "title.md": "We flew to Port Elsewhere in spring.",
        "web.md": "Read [this](https://example.com/on%20call.md) and `[that](ops/on%20call.md)`.",
    }
    targets = {
        "ops/on call.md": "# On-call runbook\n\nIntro.\n\n## Paging\n\nAnswer.",
        "port.md": "# Port Elsewhere (town)\n\nA harbour.",
    }
    expected = [("ops/on call.md", name) for name in ("link.md", "see.md", "wiki.md")] + [("port.md", "title.md")]
    assert [edge[2:] for edge in folder.relate({**mentions, **targets})] == expected
    [linked] = folder.container.navigate("link.md").entries
    assert (linked.provenance.section_header, linked.edge_direction, linked.basis) == (
        "On-call runbook > Paging",
        "incoming",
        "declared",
    )


def test_a_hub_keeps_only_a_dozen_of_its_mentions(folder):
    mentions = {f"{n}.md": f"Day {n} was spent in Port Elsewhere." for n in range(40)}
    assert len(folder.relate({**mentions, "port.md": "# Port Elsewhere\n\nA harbour."})) == 12


def test_a_reference_finds_a_target_that_comes_later_or_nearer_and_lets_go_of_one_that_leaves(folder):
    assert folder.relate({"a/memo.md": "This memo replaces the Parking Rules."}) == []
    assert supersessions(folder, {"b/rules.md": "# Parking Rules\n\nFar."}) == [("document", "a/memo.md", "b/rules.md")]
    assert supersessions(folder, {"a/rules.md": "# Parking Rules\n\nNear."}) == [
        ("document", "a/memo.md", "a/rules.md")
    ]
    (folder.path / "a/rules.md").unlink()
    assert supersessions(folder, {}) == [("document", "a/memo.md", "b/rules.md")]


def test_the_end_of_a_chain_comes_ahead_of_a_better_match_that_it_replaces(folder):
    noise = {f"noise{n}.md": f"Redis queues for background jobs, note {n}." for n in range(120)}
    folder.relate(
        {
            "a.md": "Background jobs wait in a Redis queue named zulu.",
            "b.md": "Supersedes: a.md\n\nKafka.",
            "c.md": "Supersedes: b.md\n\nPostgres.",
            **noise,
        }
    )
    query = "Redis queue zulu for background jobs"
    current, old = folder.container.search(query, limit=2).matches
    assert (current.provenance.source, [(newer.id, newer.scope) for newer in old.hints.superseded_by]) == (
        "docs/c.md",
        [(current.id, "document")],
    )
    assert (folder.found(query, limit=1), folder.found(query, source="docs/a.md")) == (["c.md"], ["a.md"])
    assert folder.found(query, source=["docs/a.md", "docs/b.md"]) == ["b.md", "a.md"]
    walk = folder.container.navigate(old.id, depth=2, direction="incoming").entries
    assert [entry.provenance.source for entry in walk] == ["docs/b.md", "docs/c.md"]


def test_a_cycle_retires_nothing_and_hides_nothing(folder):
    assert len(folder.relate({"a.md": "Supersedes: b.md\n\nApples.", "b.md": "Supersedes: a.md\n\nPears."})) == 2
    assert [match.hints.superseded_by for match in folder.container.search("apples").matches] == [None, None]
    assert folder.container.navigate("a.md", depth=3).total_count == 2


def test_editions_go_by_their_stated_dates_and_never_by_file_times(folder):
    edition = "# Log Retention Policy\n\n{}\n\nAudit logs are kept for {} days. Only the security team may read them."
    folder.write(
        {
            "one.md": edition.format("Edition of 1 May 2025.", 400),
            "two.md": edition.format("Edition of 1 May 2023.", 30),
        }
    )
    os.utime(folder.path / "one.md", (0, 0))
    assert folder.relate() == [("supersedes", "document", "one.md", "two.md")]
    assert folder.relate({"one.md": edition.format("", 400), "two.md": edition.format("", 30)}) == [
        ("contradicts", "statement", "one.md", "two.md")
    ]


def test_edges_kept_up_change_by_change_equal_those_of_a_clean_ingest(folder, tmp_path):
    draw = random.Random(5)
    titles = [*["Travel Policy"] * 3, "Gatehouse Rota", "ADR 1: Queues", "ADR 2: Caches", "Leave Guide"]
    names = ["a.md", "b.md", "0001-queues.md", "0002-caches.md", "sub/a.md", "sub/0001-other.md", "sub/c.md"]
    remarks = [
        "See [more]({name}).",
        "This document supersedes {name}.",
        "This policy replaces the travel policy.",
        "Ask about the {title} first.",
        "Supersedes ADR 1.",
        "See [[c]].",
    ]

    def page():
        body = " ".join(draw.sample(remarks, 2)).format(name=draw.choice(names), title=draw.choice(titles))
        head = f"---\ndate: {draw.randrange(2020, 2025)}-01-01\n---\n# {draw.choice(titles)}"
        return f"{head}\n\n{body} Guests sign the book at the door."

    def declared(one):
        run = Run(one.container.store)
        with run.store.commit() as commit:
            enrol(commit.manifest, [one.path], RootOptions())
        sync_text(run, run.store.manifest().roots, IngestReport(), True)
        declare_pending(run)
        return sorted(map(repr, run.store.read(lambda snapshot: snapshot.edges())))

    finders = set()
    for turn in range(20):
        (folder.path / draw.choice(names)).unlink(missing_ok=True)
        folder.write({name: page() for name in draw.sample(names, draw.randrange(3))})
        assert declared(folder) == declared(Folder(tmp_path, container=f"clean{turn}"))
        finders.update(folder.container.store.read(lambda snapshot: snapshot.column("edges", "finder")))
    assert finders == {"reference", "mention", "edition"}


def test_an_edit_resolves_only_the_sources_that_it_bears_on(folder, monkeypatch):
    folder.relate({f"{n}.md": f"# Page {n}\n\nSee [the next]({n + 1}.md)." for n in range(30)})
    resolved, real = [], stage.resolve
    monkeypatch.setattr(
        stage, "resolve", lambda found, origin, *rest: (resolved.append(origin.name), real(found, origin, *rest))[1]
    )
    edges = folder.relate({"7.md": "# Page 7\n\nChanged. See [the next](8.md)."})
    assert (sorted(resolved), len(edges)) == (["docs/6.md", "docs/7.md"], 29)


RFC = """Network Working Group                                   Editor, Ed.
Request for Comments: 16                                  Example Inc.
Obsoletes: 1, 2, 3, 4, 5,                                    June 2006
           6, 7
Category: Standards Track

                    A Better Queue

Abstract

   Jobs wait in a table.
"""


def test_declarations_in_columns_preformatted_blocks_wiki_markup_and_notes(folder):
    declarations = [
        ("txt", RFC),
        ("txt", "Team: Platform            Supersedes: ADR 7\nStatus: Accepted          Date: 1 May 2024\n\nText."),
        ("md", "Title: New\nReplaces: 5, 6,\n  7\n\nText."),
        ("md", "# New\n\n```\nADR: 16\nStatus: Final\nReplaces: 7\n```\n\nText."),
        ("md", "    ADR: 16\n    Status: Final\n    Replaces: 7\n\nText."),
        ("mediawiki", "<pre>\n  ADR: 16\n  Status: Active\n  Replaces: 7\n</pre>\n\n==Abstract==\n\nText."),
        ("mediawiki", "'''Supersedes:''' [[0007-redis.md|ADR 7]]\n\nText."),
        ("mediawiki", "{{Record\n| status = Accepted\n| supersedes = ADR 7\n}}\n\nText."),
        ("txt", "||Status|Accepted|\n||Supersedes|[The old queue|0007-redis.md]|\n\nText."),
        ("html", "<h1>New</h1><pre>ADR: 16\nStatus: Final\nReplaces: 7</pre><p>Text.</p>"),
        ("md", "> [!NOTE]\n> This record supersedes [the old one](0007-redis.md).\n\n# New\n\nText."),
        ("md", "# New\n\n!!! note\n    Supersedes ADR 7.\n\nText."),
        ("md", "# New\n\nApproved by Mark in May 2024; supersedes ADR 7."),
        ("md", "# New\n\nApproved by Will, and supersedes ADR 7."),
        ("adoc", "= New\n:status: accepted\n:supersedes: ADR 7\n:toc: left\n\nText."),
        ("md", "Approver: Mark\nSupersedes: ADR 7\n\nText."),
        ("md", "---\nreplaces:\n  - /records/queues/0007-redis.md\n---\nText."),
    ]
    files = {
        f"{n}/{name}": text
        for n, (ending, new) in enumerate(declarations)
        for name, text in {"0007-redis.md": OLD, f"0016-new.{ending}": new}.items()
    }
    assert supersessions(folder, files) == sorted(
        ("document", f"{n}/0016-new.{ending}", f"{n}/0007-redis.md") for n, (ending, _) in enumerate(declarations)
    )


def test_a_page_stands_that_tells_of_an_old_method_being_superseded(folder):
    remarks = [
        "The old method has been superseded by a queue (see ADR 7).",
        "Jobs once ran from cron. This has been superseded by a queue (see ADR 7).",
        "Jobs once ran from cron. It has since been superseded by [ADR 7](0007-redis.md).",
        "That was slow. This approach has been superseded by a queue (see [ADR 7](0007-redis.md)).",
        "We polled by hand. This procedure has been superseded by a queue (see ADR 7).",
        "The nightly sync has been superseded by a queue (see ADR 7).",
        "Mark the old record as superseded by ADR 7.",
    ]
    files = {
        f"jobs-{letter}.md": f"# Jobs\n\nJobs run all day.\n\n{text}"
        for letter, text in zip("abcdefg", remarks, strict=True)
    }
    assert supersessions(folder, {**files, "0007-redis.md": OLD}) == []
    assert {row["standing"] for row in folder.rows("Document")} == {"current"}


@pytest.mark.parametrize(
    "remark",
    ["This record replaces the logging parts of ADR 1.", "Only the logging parts of ADR 1 are superseded."],
)
def test_the_text_narrows_what_the_front_matter_supersedes(folder, remark):
    old = "# 1. Observability\n\n## Metrics\n\nCount everything.\n\n## Logging to files\n\nWrite to a file."
    new = f"---\nsupersedes: ADR 1\n---\n# 2. Central logs\n\n{remark} Send lines to the collector."
    assert supersessions(folder, {"0001-old.md": old, "0002-new.md": new}) == [
        ("section", "0002-new.md", "0001-old.md")
    ]
    assert [bool(entry.hints.superseded_by) for entry in folder.entries("0001-old.md")] == [False, True]
    assert folder.entries("0001-old.md")[0].provenance.standing is None
