FAQ = "docs/onboarding/new-hire-faq.md"


def test_siblings_similar_and_a_query_within_the_source(handbook):
    start = handbook.search("how long is probation", source=FAQ).matches[0]
    assert [e.provenance.chunk_index for e in handbook.navigate(start.id, mode="siblings").entries] == [0, 2, 3]
    similar = handbook.navigate(start.id, mode="similar").entries
    assert any("probationary" in entry.content for entry in similar)
    assert FAQ not in {entry.provenance.source for entry in similar}
    assert "USB" in handbook.navigate(start.id, mode="source", query="memory stick").entries[0].content


def test_every_hint_is_what_navigating_gives(handbook):
    entries = [
        e
        for row in handbook.explore(mode="list", limit=100).rows
        for e in handbook.navigate(row.id, mode="source").entries
    ]
    promised = [
        (entry.id, kind, count) for entry in entries for kind, count in (entry.hints.relationship_types or {}).items()
    ]
    assert len(promised) > 50
    assert [
        (entry_id, kind, handbook.navigate(entry_id, type=kind).total_count) for entry_id, kind, _ in promised
    ] == promised
