from textwrap import dedent

import pytest

from skillgap.judge.needs.assess import assess_runtime
from skillgap.judge.needs.runner import Runner
from skillgap.model.skills import SkillFile


@pytest.fixture(scope="session")
def skill():
    """The files of a skill made of the given parts. Without `fields`, the body starts on line 5."""

    def skill(body="Do the job.", *, fields="", name="helper", description="Does one job.", files=None):
        header = "".join(f"{line}\n" for line in dedent(fields).strip("\n").split("\n") if line)
        text = f"---\nname: {name}\ndescription: {description}\n{header}---\n{dedent(body).lstrip()}"
        others = [SkillFile(path, dedent(content).lstrip().encode()) for path, content in (files or {}).items()]
        return [SkillFile("SKILL.md", text.encode()), *others]

    return skill


@pytest.fixture(scope="session")
def assess(skill):
    def assess(*args, runner=None, **parts):
        return assess_runtime(skill(*args, **parts), runner or Runner())

    return assess


@pytest.fixture(scope="session")
def required(assess):
    """The ids of what the main job of such a skill needs and the runner lacks."""

    def required(*args, **parts):
        return {need.id for need in assess(*args, **parts).needs if not (need.optional or need.available)}

    return required
