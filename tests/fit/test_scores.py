"""Gap fit by words alone: one case for each kind of match and of trap."""

import pytest

SERVICES = "twitter, reddit, slack, discord, jira, notion, stripe, figma, gmail, zoom, trello, asana"


def cases(*rows):
    return pytest.mark.parametrize(
        ("query", "name", "description"), [pytest.param(*row[1:], id=row[0]) for row in rows]
    )


@cases(
    ("name", "reddit", "reddit", "Browse threads and comments."),
    ("description of a brand", "tide tables", "marlin", "Marlin API for tide tables and moon phases."),
    ("general word unsaid", "twitter api", "twitter-reader", "Read timelines on Twitter."),
    ("stems", "invoice reminders", "nudger", "Reminds people of invoices that are overdue."),
    ("doer and deed", "barcode decoder", "stripes", "Decoding barcodes from photos."),
    ("plural of initials", "pdf", "paperwork", "Work with PDFs."),
    ("british spelling", "route optimiser", "courier", "Optimizes routes for vans."),
    ("abbreviation", "k8s backup", "keeper", "Kubernetes backups on a schedule."),
    ("spelling of a service", "hn", "orange", "Read Hacker News."),
    ("compound split", "heatmap", "ember", "Create a heat map from a table."),
    ("compound joined", "web page archiver", "amber", "Archive webpages for later."),
    ("particle", "on call rota", "pagers", "Manage the on-call rota."),
    ("alias of an action", "publish toot", "trunk", "Send toots."),
    ("trigger phrase", "ferry booking", "harbour", 'Harbour API for ferries. Use when asked to "book a ferry".'),
    ("publisher's prefix", "rss", "acme-rss", "Keeps up with sites."),
    ("initials in brackets", "sbom", "inventory", "Generate an inventory (SBOM)."),
    ("right direction", "markdown to pdf", "printer", "Convert Markdown to PDF."),
    ("general words as a phrase", "file conversion", "morph", "File conversion for many formats."),
    ("denial of something else", "weather", "skies", "Weather forecasts without an API key."),
    (
        "denial in a user's words",
        "printer jam",
        "printer",
        'Use when told "it will not print", or to fix a printer jam.',
    ),
    ("denial in double quotes", "flaky tests", "mender", """Use when told "it isn't working", "fix flaky tests"."""),
    ("denial in single quotes", "flaky tests", "mender", "Use when told 'it isn't working', 'fix flaky tests'."),
    ("punctuation in a name", "c++ linter", "tidy", "Lint C++ sources."),
    ("other script", "погода", "небо", "Погода, ветер и осадки."),
    ("quotes", "\"rss\" 'feed'", "rss", "Read feeds."),
)
def test_main_purpose_scores_five(rank, query, name, description):
    assert rank(query, {name: description})[name].score == 5


@cases(
    ("later sentence", "ocr", "paperwork", "Split and rotate PDFs. It also does OCR."),
    ("late item of the first sentence", "ocr", "toolbox", "Edit PDFs, invoices, receipts, forms and OCR."),
    ("script without spaces", "天气", "skies", "查询天气预报。"),
    ("word among such script", "reddit", "reader", "获取Reddit帖子。"),
    ("means to another end", "playwright", "storefront-checks", "Check storefronts using Playwright."),
    ("attribute of another thing", "slack", "slack-emoji-maker", "Draw Slack emoji."),
    ("one service of several", "discord", "herald", "Announce releases on Slack and Discord."),
    ("name says another job", "gitlab issues", "cost-audit", "Audit cloud costs and open GitLab issues."),
    ("general word in front", "api testing", "prober", "Testing of phone screens, through an API."),
    (
        "action by a stray synonym",
        "video editing",
        "video-script",
        "Narrate any update of a product, or a launch, in a video.",
    ),
)
def test_offer_among_other_things_scores_four(rank, query, name, description):
    assert rank(query, {name: description})[name].score == 4


@cases(
    ("other action", "youtube upload", "youtube", "Statistics of channels."),
    ("detail unsaid", "translate to chinese", "translator", "Translate text between languages."),
    ("example of its own subject", "excel pivot", "excel", "Edit workbooks (charts, pivots, styles)."),
)
def test_partial_answer_scores_three(rank, query, name, description):
    assert rank(query, {name: description})[name].score == 3


@cases(
    ("only a general word", "gas alert", "price-alert", "Alerts when a share moves."),
    ("only api", "twitter api", "weather-api", "An API for weather."),
    ("one word of two", "train tickets", "helpdesk", "Sort support tickets."),
    ("substring", "rust", "trusty", "Builds trust with customers."),
    ("false stem", "marketing", "market-data", "Quotes from markets."),
    ("false stem of a synonym", "text to speech", "storyline", "Track narratives."),
    ("false stem of a British spelling", "localisation", "near-me", "Find local shops."),
    ("false doer", "poster", "blogger", "Posting to blogs."),
    ("sibling service", "mastodon", "crier", "Post to social media."),
    ("broader word alone", "pdf", "co-writer", "Write documents together."),
    ("not for", "twitter", "crier", "Post to forums. Not for Twitter."),
    ("not for a list", "reddit", "crier", "Post to forums. Do NOT use for Twitter, Reddit or blogs."),
    ("does not", "ocr", "paperwork", "Splits PDFs but doesn't do OCR."),
    ("denied afterwards", "ocr", "paperwork", "Splits PDFs; OCR is not supported."),
    ("without", "docker", "sandbox", "Isolate builds without Docker."),
    ("pointer to another skill", "seo", "copy", "Write slogans. For SEO, see the ranking skill."),
    ("example", "reddit", "tidy-links", "Clean up links from any site, such as Reddit."),
    ("aside", "reddit", "tidy-links", "Clean up links (from blogs, Reddit, mail)."),
    ("prerequisite", "docker", "resizer", "Resize images. Requires Docker."),
    ("companion", "reddit", "digest", "Summarise news. Pairs with Reddit."),
    ("see also", "reddit", "digest", "Summarise news. See also Reddit."),
    ("labelled keywords", "twitter", "tables", "Format tables. Keywords: twitter, reddit"),
    ("bare keywords", "twitter", "tables", "Format tables. twitter, reddit, slack, discord, jira"),
    ("keywords without commas", "twitter", "tables", SERVICES.replace(",", "")),
    ("long list", "slack", "tables", f"Format tables. Use for {SERVICES}."),
    ("list as the first sentence", "twitter", "tables", f"Use for {SERVICES}."),
    ("opposite direction", "markdown to pdf", "pdf-to-markdown", "Convert PDF to Markdown."),
    ("opposite phrase", "speech to text", "narrator", "Text to speech in many voices."),
    ("opposite direction with from", "audio to text", "narrator", "Generate audio from the text."),
    ("half of a word with a particle", "on chain data", "supply-chain", "Audit supply chain data."),
    ("half a phrase", "pull request", "intake", "Sort feature requests."),
    ("phrase across a conjunction", "ocr", "collage", "Arrange images and text."),
)
def test_shared_words_that_are_no_match_fail_gate_one(rank, query, name, description):
    assert rank(query, {name: description})[name].score <= 2


def test_frontmatter_name_counts_as_a_name(rank):
    assert rank("reddit", {"skill-7": "Browse threads."}, title="Reddit")["skill-7"].score >= 4


def test_operator_can_add_aliases(rank):
    skills = {"kiln": "Schedule kiln firings."}
    assert rank("bake", skills)["kiln"].score == 1
    assert rank("bake", skills, aliases=(("bake", "kiln"),))["kiln"].score == 5


def test_operator_can_add_services(rank):
    assert rank("zq", {"zorq": "Browse boards."}, services={"zorq": ("zq",)})["zorq"].score == 5


def test_operator_can_add_general_words(rank):
    assert rank("acme", {"acme": "All about Acme."}, general_words=("acme",)) == {}


def test_a_mention_in_a_second_place_counts_for_more_than_a_repeat(rank):
    fits = rank("kiln", {"alpha": "Kilns and kilns. Pots and pots.", "omega": "Kilns and pots. Kilns and pots."})
    assert fits["omega"].relevance > fits["alpha"].relevance
