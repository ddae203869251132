import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillgap.judge.fit.words import terms
from skillgap.vocabulary import read_groups

CATALOG = {
    "digest": "Summarise the day. Reads mail and RSS.",
    "rss": "Read RSS feeds.",
    "tables": "Format tables.",
    "scope": "Point a telescope at planets.",
}
PIECES = [
    "rss",
    "pdf",
    "to",
    "not for",
    "(",
    ")",
    ",",
    ". ",
    '"',
    "keywords:",
    "send",
    "api",
    "on-",
    "é",
    "天气",
    "\ud800",
]
prose = st.lists(st.sampled_from(PIECES) | st.text(max_size=6), max_size=25).map(" ".join)


def test_best_fit_comes_first(rank):
    assert list(rank("rss", CATALOG))[:2] == ["rss", "digest"]


def test_all_that_pass_are_listed_and_ten_of_the_rest(rank):
    skills = {f"rss-{n}": "Read RSS." for n in range(30)} | {f"tables-{n}": "Format tables." for n in range(30)}
    assert [fit.score >= 3 for fit in rank("rss", skills).values()] == [True] * 30 + [False] * 10


def test_equal_fits_come_in_the_same_order_however_they_were_listed(rank):
    assert list(rank("rss", dict.fromkeys("bca", "Read RSS."))) == list(rank("rss", dict.fromkeys("cab", "Read RSS.")))


def test_repeating_a_word_on_and_on_gains_no_rank(rank):
    fits = rank("rss", {"often": "Read RSS. " * 3, "endless": "Read RSS. " * 30})
    assert fits["often"].relevance >= fits["endless"].relevance


def test_words_of_the_instructions_lift_a_skill_but_never_give_five(rank):
    skills = dict.fromkeys("ab", "Tune database queries.")
    fits = rank("why does my database query scan the index twice", skills, keywords={"b": "index scan twice"})
    assert (list(fits), fits["b"].score < 5) == (["b", "a"], True)
    assert rank("vacuum", skills, keywords={"b": "vacuum"})["b"].score == 1


@pytest.mark.parametrize("query", ["", "  ", '"', "api", "api tool", "the", "alert"])
def test_query_that_names_nothing_finds_nothing(rank, query):
    assert rank(query, {"api-tool": "The alert API tool."}) == {}


def test_no_skills_give_no_ranking(rank, embedder):
    assert rank("rss", {}, embedder) == {}


def test_reason_never_quotes_the_skill(rank, embedder):
    fits = rank("rss", {name: f"{text} Xyzzy." for name, text in CATALOG.items()}, embedder)
    assert [fit.reason for fit in fits.values() if "xyzzy" in fit.reason.lower() or '"rss"' not in fit.reason] == []


def test_fit_does_not_shift_with_the_rest_of_the_catalog(rank, embedder):
    crowd = {f"rss-{n}": "RSS for astronomy." for n in range(3)}
    assert rank("rss", CATALOG, embedder).items() <= rank("rss", CATALOG | crowd, embedder).items()


def test_model_does_not_read_what_a_skill_denies(rank, embedder):
    assert rank("stargazing", {"loaf": "Make toast. Not for astronomy."}, embedder)["loaf"].score <= 2


def test_model_cannot_stand_in_for_a_service(rank, embedder):
    assert rank("reddit astronomy", CATALOG, embedder)["scope"].score == 1


def test_model_orders_equal_fits(rank, embedder):
    skills = {"a": "Timers for a telescope.", "b": "Timers for bread."}
    assert list(rank("timer baking", skills, embedder)) == ["b", "a"]


def test_one_changed_skill_embeds_one_text(rank, embedder):
    rank("rss baking", CATALOG, embedder)
    before = embedder.embedded
    rank("rss baking", CATALOG | {"tables": "Format wide tables."}, embedder)
    assert embedder.embedded == before + 1


@pytest.mark.parametrize("piece", ["rss pdf the ", "(", "not ", "for ", "use ", "'", "like ", "a", "-", "rss, ", "(a,"])
def test_only_the_start_of_a_huge_description_is_read(rank, piece):
    name, huge = "rss-" + piece * 10_000, piece * 500_000
    assert rank("rss to pdf", {name: f"{huge}. Converts RSS to PDF."}) == rank("rss to pdf", {name: huge[:4000]})


@given(query=prose, name=prose, description=prose)
def test_any_text_gives_a_score_and_a_plain_sentence(rank, query, name, description):
    for each in (query, "send rss to pdf"):
        for fit in rank(each, {name: description}).values():
            assert 1 <= fit.score <= 5
            assert re.fullmatch(r'[A-Z][a-z ,]+"[\w .#+]+"[a-z ,]*\.', fit.reason)


@given(description=prose)
def test_a_denied_service_never_counts(rank, description):
    assert rank("zulip", {"tables": f"Not for Zulip. {description}"})["tables"].score == 1


@pytest.mark.parametrize("name", ["aliases", "kinds", "actions"])
def test_no_phrase_of_the_vocabulary_shrinks_to_one_word(name):
    phrases = (member for group in read_groups(name) for member in group)
    assert [phrase for phrase in phrases if len(terms(phrase)) < min(2, len(phrase.split()))] == []
