"""Gap fit with the real model's vectors. Each threshold has a case on either side of it."""

import click
import pytest

from fit.real_vectors import RecordedEmbedder, Recorder
from skillgap.formats.settings import Settings
from skillgap.judge.fit.matcher import Matcher
from skillgap.model.skills import Origin, Skill
from skillgap.vocabulary import load_vocabulary

TELESCOPE = "scope", "Point a telescope at planets and constellations in the night sky."
LOAF = "sourdough", "Feed a starter, knead the dough and time the oven for a crusty loaf."
FLAT_LOAF = "my sourdough starter smells odd and the loaf never rises properly in the oven, what should I change"
BEACH = "Shells, crabs and seaweed: name what you picked up on a walk along the beach at low tide."
WINE = "Suggests a wine pairing."
HOTEL = "help me find a cheap hotel room for three nights near the old town of Prague in spring"

CASES = {
    "main purpose": (5, "tide tables", "marlin", "Marlin API for tide tables and moon phases."),
    "service": (5, "twitter api", "twitter-reader", "Read timelines on Twitter."),
    "short form that the model does not know": (5, "hn", "orange", "Read Hacker News."),
    "name says it, in a thin description": (5, "rss", "acme-rss", "Keeps up with sites."),
    "purpose in another sense": (
        4,
        "python",
        "snake-care",
        "Pythons, boas and other reptiles: feeding, heat lamps and vet visits for a terrarium.",
    ),
    "purpose among other things": (5, "shell", "beachcomber", BEACH),
    "purpose in a far sense": (4, "java", "coffee-origins", "Java, Sumatra and Kenya: roast profiles for espresso."),
    "offer that is close in meaning": (5, "guitar chords", "fretboard", "Helps musicians. Shows guitar chords."),
    "offer that is just close enough": (
        5,
        "wine pairing",
        "chef",
        f"Cook dinners, bake cakes and plan shopping. {WINE}",
    ),
    "offer that is not": (
        4,
        "wine pairing",
        "chef",
        f"Cook dinners, bake cakes, plan shopping and sharpen knives. {WINE}",
    ),
    "offer of one word": (4, "ocr", "paperwork", "Split, rotate, stamp and staple PDFs. It also does OCR."),
    "name gives another job": (4, "gitlab issues", "cost-audit", "Audit cloud costs and open GitLab issues."),
    "service as a means": (4, "discord", "herald", "Announce releases on Slack and Discord."),
    "attribute of another thing": (4, "slack", "slack-emoji-maker", "Draw Slack emoji."),
    "likely, though not said": (4, "make a qr code for a link", "qr-maker", "Generate QR codes from text."),
    "likely, by its name": (4, "summarize youtube videos", "youtube", "Search YouTube videos and channels."),
    "possible, though not said": (3, "translate to chinese", "translate", "Translate between languages."),
    "detail unsaid": (3, "weather in oslo", "skies", "Weather forecasts for any city."),
    "paraphrase with no word in common": (3, "bake bread", *LOAF),
    "looser paraphrase": (3, "lose weight", "diet", "Count calories, plan a diet and slim down."),
    "related action": (3, "gas alert", "gas-tracker", "Track Ethereum gas."),
    "one shared word": (2, "telescope insurance", *TELESCOPE),
    "one shared word in the name": (2, "mail merge", "auto-merge", "Merge pull requests once their checks pass."),
    "one word in another sense": (2, "train tickets", "helpdesk", "Sort support tickets."),
    "only a general word": (1, "gas alert", "price-alert", "Alerts when a share moves."),
    "sentence": (3, FLAT_LOAF, *LOAF),
    "sentence with many details": (
        3,
        HOTEL,
        "innkeeper",
        "Compare hotels and hostels, and book a room for your stay in any town.",
    ),
    "sentence that shares only a detail": (2, HOTEL, "guide", "Walking tours of the old town of any city."),
    "sentence with a stray word": (2, FLAT_LOAF, "car-repair", "Change the starter motor or the battery of a car."),
}


def fit_of(embedder, query, name, description, **settings):
    skill = Skill(name, name, description, Origin("acme/skills"), f"{name}/SKILL.md", name)
    return Matcher([skill], load_vocabulary(Settings(**settings)), embedder).rank(query)[0][1]


def own_alias(embedder):
    return fit_of(embedder, "zorq", *TELESCOPE, aliases=(("zorq", "telescope"),))


@pytest.mark.parametrize("case", CASES)
def test_score(case):
    score, *texts = CASES[case]
    assert fit_of(RecordedEmbedder(), *texts).score == score


@pytest.mark.parametrize("case", ["purpose in another sense", "purpose in a far sense"])
def test_it_is_the_model_that_takes_the_five_away(case):
    assert fit_of(None, *CASES[case][1:]).score == 5
    assert "another sense" in fit_of(RecordedEmbedder(), *CASES[case][1:]).reason


def test_operators_alias_counts_though_the_model_does_not_know_it():
    assert own_alias(RecordedEmbedder()).score == 5


if __name__ == "__main__":
    recorder = Recorder()
    for case, (score, *texts) in CASES.items():
        fit = fit_of(recorder, *texts)
        click.echo(f"{case}: wanted {score}, got {fit.score} at a chance of {fit.relevance}")
    own_alias(recorder)
    recorder.save()
