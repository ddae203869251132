from support.cli import skillgap


def test_demo_shows_every_part_and_uses_no_token_or_network(world):
    result = skillgap("demo", env=world.env | {"SKILLGAP_MODEL": "on", "HF_ENDPOINT": world.url})

    assert (result.code, world.requests) == (0, [])
    titles = [line for line in result.out.split("\n") if line[:1].isalpha()]
    assert titles == ["Gap", "Answers", "Passed over", "Mode", "Diff", "Pull request text", "Message (not sent)", "Log"]
    for expected in ("Evidence: memory/cron-state.json", "gate 2", "gate 3", "duplicate", "+++ b/skills/rss-reader/"):
        assert expected in result.out
    assert 'read: link-check: { enabled: true, schedule: "0 10 * * 5" }' in result.out
