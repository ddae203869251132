"""A source with skills to lock, and new versions of them."""

import json

from support.repos import TRUST, git, skill
from support.world import AGENT

KIT = "acme/kit"
STEPS = [f"Step {number} of the job." for number in range(1, 13)]


def version(name="tides", more="", **steps):
    """The skill with some steps reworded, such as `s3="Ask the moon."`."""
    body = "\n".join(steps.get(f"s{number}", step) for number, step in enumerate(STEPS, 1))
    return skill(name, f"Report the {name}.", body, more)


def locked(root, name="tides"):
    return next(entry for entry in json.loads((root / "skills.lock").read_text()) if entry["skill_name"] == name)


def lock_skills(world, *names, **settings):
    """The agent on GitHub gets these skills of the kit, as `add` installs them. Returns the kit's commit."""
    tip = world.publish(KIT, {path: text for name in names for path, text in version(name).items()})
    world.publish(AGENT, {TRUST: "acme\nanthropics\n", ".gitignore": "", ".github/skillgap.yml": json.dumps(settings)})
    work = world.root / "work" / AGENT
    assert world.skillgap("add", KIT, *names, cwd=work).code == 0
    git(work, "add", "-A")
    git(work, "commit", "-q", "-m", "Add skills")
    git(work, "push", "-q", world.remote, "main")
    return tip


def upkeep(world, *args, code=0, **options):
    """The job's rows, by skill."""
    result = world.skillgap("upkeep", "--json", *args, **options)
    assert result.code == code, result
    return {row["name"]: row for row in result.lines}


def states(world, *args, **options):
    return {name: row["state"] for name, row in upkeep(world, *args, **options).items()}
