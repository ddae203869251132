import pytest


@pytest.fixture(autouse=True)
def installed(agent):
    agent.install("rss-digest", "monitor-polymarket", "weather-report", "zorp-orders", "zorp-stock")


@pytest.mark.parametrize(
    ("item", "query"),
    [
        # A source that is shut.
        ("Weekly recap is thin because YouTube transcripts can't be fetched", "youtube"),
        ("DexScreener started answering 403 — look at GeckoTerminal", "dexscreener"),
        ("**Reading list:** PubMed fetch has been failing for a week", "pubmed"),
        ("Find another route to LinkedIn posts; we hit a login wall every run", "linkedin"),
        ("Basescan V1 endpoints were deprecated", "basescan"),
        ("Replace CoinGecko, which is too slow", "coingecko"),
        ("The Tidewise API now requires a paid plan", "tidewise"),
        ("Can't post to X, drafts pile up", "twitter api"),
        ("Glassdoor pages are behind Cloudflare, so hiring signals are empty", "glassdoor"),
        ("Product Hunt token expired last week", "product hunt"),
        ("Tidewise blocks our IPs", "tidewise"),
        ("The notion integration is blocked", "notion"),
        # A key that is not set.
        ("Casting is skipped: NEYNAR_SIGNER_UUID still unset", "farcaster"),
        ("Tidy the config; add `NEYNAR_API_KEY`; rename the feeds", "farcaster"),
        ("Audio edition is on hold until ELEVENLABS_API_KEY is added", "elevenlabs"),
        ("Smart-money section is empty: no Nansen key", "nansen"),
        # A skill that someone wants.
        ("Need a skill for sourdough hydration maths", "sourdough hydration maths"),
        ("Next week, build a tide table skill (small)", "tide table"),
        ("Add a summary skill for YouTube videos", "youtube videos"),
        ("Skill to summarise podcast episodes", "podcast episodes summarise"),
        ("Need a way to read public Telegram channels", "telegram channels"),
        ("Need a skill for перевод документов", "перевод документов"),
        ("Unbuilt from last month's ideas: a status badge, tide table skill, a cost chart", "tide table"),
        ("Write a skill that tracks Substack for the reading list", "substack"),
        # A need in other words.
        ("Image generation for covers is still missing", "image generation"),
        ("Hook up Gmail for triage", "gmail"),
        ("Papers are summed up from abstracts only, so add PDF parsing", "pdf"),
    ],
)
def test_gap_is_found_mid_sentence(agent, item, query):
    (gap,) = agent.prioritise("Tidy the README", item).report().gaps
    assert (gap.query, gap.source, gap.evidence.line) == (query, "priorities", 5)


@pytest.mark.parametrize(
    "item",
    [
        "Post the launch thread on X on Monday",
        "Add retries to the rss-digest skill",
        "Write better skill docs",
        "Add one more skill",
        "We don't need a skill for invoices",
        "Restart monitor-polymarket, blocked by the scheduler",
        "Tweet announcement blocked on operator approval",
        "Reddit is no longer blocked",
        "If Reddit is blocked again, tell the operator",
        "Write an article about how Reddit blocked other apps",
        "Reddit launch post got 403 upvotes",
        "Fix failing Vercel deploy",
        "Fix the typo bug in monitor-polymarket, it cannot parse our config",
        "Gen-X nostalgia feed is blocked",
        "The Zorp API returns 403 for trial users",
        "Build a waitlist page and connect it to Stripe",
        "Write integration tests for the Stripe handler",
        "Add DISCORD_WEBHOOK_URL and OPENROUTER_API_KEY secret",
        "COINGECKO_API_KEY is not set, but it is optional",
        "The notion that linear growth is blocked needs a rethink",
        "Ideas: Show HN kit, dark theme, share links, API rate limits",
    ],
)
def test_chore_is_left_alone(agent, item):
    assert "chore" in agent.prioritise(item).why_not()


@pytest.mark.parametrize(
    "item",
    ["[x] {}", "~~{}~~", "✅ {}", "{} ✅", "{} — done 2026-03-12", "**Done:** {}", "{} (SHIPPED)", "[x] Ideas\n  - {}"],
)
def test_finished_item_is_left_alone(agent, item):
    assert "marked as done" in agent.prioritise(item.format("Build a tide table skill")).why_not()


def test_template_lines_are_named_as_such(agent):
    agent.prioritise("Configure notification channels (Telegram, Discord, or Slack)", "Run first digest")
    assert agent.why_not().count("template") == 2


@pytest.mark.parametrize(
    ("item", "skill"),
    [("Build a weather report skill", "weather-report"), ("Add Polymarket support", "monitor-polymarket")],
)
def test_wish_that_an_installed_skill_meets_is_left_alone(agent, item, skill):
    assert skill in agent.prioritise(item).why_not()


def test_goal_that_outlived_its_issue_is_left_alone(agent):
    agent.file_issues(resolved=[("Uploads fail", "2026-03-18")]).prioritise("ISS-001: Pinata returns 403")
    assert "resolved" in agent.why_not()


def test_one_item_can_hold_several_gaps(agent):
    assert agent.prioritise("Set DUNE_API_KEY and NANSEN_API_KEY").queries() == ["dune", "nansen"]


def test_no_address_or_key_gets_into_a_query(agent):
    agent.prioritise("Need a skill for reconciling ledger@example.org 9f8e7d6c5b4a payouts")
    assert agent.queries() == ["reconciling payouts"]


@pytest.mark.parametrize(
    "memory",
    [
        "## Current Goals\n1. Tidy up\n2. Reddit has been\n   blocked for days\n",
        "---\ntype: Index\n---\n### 🎯 NEXT PRIORITIES (March):\n\n• Tidy up\n• Reddit is blocked\n",
        "Next Priorities\n---\n* Sources\n    * Reddit is blocked\n",
        "## Current Goals\n- Kalshi is down\n## Next Priorities\n### Soon\nReddit is blocked\n## Old\n- HN is down\n",
        "## Next Priorities\n- Reddit is blocked\n\n<!-- - Kalshi is blocked -->\n```\nHN is down\n```\n",
        "## Next Priorities\n- Reddit is blocked\n### Done\n- Kalshi is blocked\n",
    ],
)
def test_only_the_priorities_are_read_however_they_are_laid_out(agent, memory):
    assert agent.write({"memory/MEMORY.md": memory}).strong() == ["reddit"]


def test_settings_choose_the_section_and_extend_the_vocabulary(agent):
    agent.write({"memory/MEMORY.md": "## Backlog\n- tw-cloud is blocked\n- Reddit is blocked\n"})
    assert (agent.strong(), agent.weak()) == ([], ["reddit"])
    settings = {"priority_sections": ("Backlog",), "services": {"Tidewise": ("tw-cloud",)}}
    assert agent.queries(**settings) == ["tidewise", "reddit"]
    assert agent.queries(**settings, general_words=("reddit",)) == ["tidewise"]


@pytest.mark.parametrize(
    ("priority", "query"), [("Need a tide tables skill", "tide tables"), ("Hook up Bluesky", "bluesky")]
)
def test_wish_that_an_installed_skill_meets_stands_while_it_is_switched_off(agent, priority, query):
    schedule = "skills:\n  tide-tables: { enabled: STATE }\n  bluesky-digest: { enabled: STATE }\n"
    agent.install("tide-tables", "bluesky-digest").prioritise(priority)
    assert agent.write({"aeon.yml": schedule.replace("STATE", "false")}).weak() == [query]
    assert "is installed for that" in agent.write({"aeon.yml": schedule.replace("STATE", "true")}).why_not()


def test_empty_list_of_priorities_does_not_promote_the_goals(agent):
    agent.write({"memory/MEMORY.md": "## Next Priorities\n\n## Current Goals\n- Build a tide table skill\n"})
    assert (agent.strong(), agent.weak()) == ([], ["tide table"])
