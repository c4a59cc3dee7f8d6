import pytest

MISS = "Nothing matched well"


@pytest.mark.parametrize(
    "query",
    [
        "How do volcanoes form under glaciers?",
        "I keep bees. When should I harvest their honey?",
        "Is there a canteen?",
        "bee honey harvest",
        "ERR_NOT_HERE_77",
        "error ERR_4711 in the expense report",
    ],
)
def test_a_question_with_no_answer_here_says_so(handbook, query):
    assert f"{MISS} in all 30 sources" in handbook.search(query).note


@pytest.mark.parametrize(
    "query",
    [
        "Is there a price for nonprofits?",
        "How long is maternity leave?",
        "lodging limit",
        "passphrase expiry",
        "meal allowanse",
        "pasword expiry",
        "meal allowance",
        "backups",
    ],
)
def test_other_words_or_a_misspelling_are_no_miss(handbook, query):
    assert handbook.search(query).note is None


def test_a_miss_names_the_word_that_is_lacking_and_what_was_searched(handbook):
    note = handbook.search("Is there a canteen?", source="docs/people").note
    assert "“canteen”" in note
    assert "of 30 sources that pass the filters" in note


def test_a_miss_among_several_queries_is_named(handbook):
    note = handbook.search("meal allowance", moreQueries=["backups", "How do volcanoes form?"]).note
    assert f"{MISS} for queryIndex 2 in" in note


@pytest.mark.parametrize("graph", [False, True])
def test_the_best_of_a_few_poor_matches_is_still_a_miss(folder, graph):
    folder.ingest({"a.md": "# Parking\n\nBicycles go in the basement.", "b.md": "Soup is served at noon."}, graph=graph)
    assert MISS in folder.container.search("Who composed the opera Carmen?").note
    assert folder.container.search("bicycels basment").note is None
