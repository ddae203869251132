import json
from datetime import timedelta

from support.world import AGENT, TODAY


def set_state(world, *, worked, failed):
    times = {"last_success": f"{TODAY + timedelta(worked)}T08:00:00Z"}
    times["last_failed"] = f"{TODAY + timedelta(failed)}T07:00:00Z"
    record = {"total_runs": 90, "consecutive_failures": 30 if failed > worked else 0, **times}
    files = {"memory/cron-state.json": json.dumps({"heartbeat": record})}
    world.publish(AGENT, files | {"memory/MEMORY.md": "## Next Priorities\n- Need a skill for rss\n"})


def test_outage_is_reported_but_by_default_nothing_is_sent_or_installed(world):
    set_state(world, worked=-4, failed=0)

    report = world.run()

    assert report["agent_down"] == {"since": "2026-03-06", "failed_runs": 30}
    assert (report["mode"], world.messages, world.pulls) == ("NO_GAP", [], [])


def test_with_alerts_each_outage_gets_one_message(world):
    world.configure(alerts=True)
    for day, worked in [(0, -4), (1, -4), (9, 5)]:
        set_state(world, worked=worked, failed=day)
        world.run(day=day)

    assert ["since 2026-03-06" in world.messages[0], "since 2026-03-15" in world.messages[1]] == [True, True]
    assert len(world.messages) == 2


def test_dispatch_that_finds_nothing_says_so_only_with_alerts(world):
    assert (world.run("--var", "guitar chords")["mode"], world.messages) == ("EMPTY", [])

    world.configure(alerts=True)

    assert world.run("--var", "guitar chords")["notified"]
    assert "guitar chords" in world.messages[0] and "Nothing was found" in world.messages[0]


def test_person_who_asks_hears_of_a_declined_skill_and_how_to_undo_that(world):
    world.run()
    world.close()

    report = world.run("--var", "rss", day=1)

    assert (report["mode"], len(world.pulls)) == ("OK_CANDIDATES", 1)
    assert "skillgap forget rss-reader" in world.messages[1]
