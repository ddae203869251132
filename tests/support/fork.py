"""An agent beside its catalogs, with no server."""

from datetime import timedelta

from support.cli import skillgap
from support.repos import TRUST, agent_files, commit, cron_state, skill
from support.world import TODAY


class Fork:
    """An agent and two catalogs, as folders: a dry run on them is quick."""

    def __init__(self, root):
        self.root = root
        self.write({**agent_files(), **cron_state(), TRUST: "acme\n"})
        self.publish(skill("poems", "Write short poems."))
        self.publish(skill("limericks", "Write limericks."), "upstream")

    def write(self, files):
        return commit(self.root / "agent", files)

    def own(
        self, name, description, body="Do the job with curl.", *, entry='{ enabled: false, schedule: "0 6 * * *" }'
    ):
        line = f"  {name}: {entry}\n" if entry else ""
        schedule = self.root / "agent/aeon.yml"
        self.write(
            {**skill(name, description, body), "aeon.yml": schedule.read_text().replace("  notes:", f"{line}  notes:")}
        )

    def wish(self, *wishes):
        self.write({"memory/MEMORY.md": "## Next Priorities\n" + "".join(f"- Need a skill for {w}\n" for w in wishes)})

    def log(self, writer, line):
        days = (f"memory/logs/2026-03-0{day}.md" for day in (7, 8, 9))
        self.write(dict.fromkeys(days, f"### {writer}\n- Items: 0\n- {line}\n"))

    def publish(self, files, catalog="catalog"):
        return commit(self.root / catalog, files)

    def skillgap(self, *args, day=0):
        catalogs = (f"--catalog=acme/kit={self.root / 'catalog'}", f"--catalog=aeonfun/aeon={self.root / 'upstream'}")
        return skillgap(
            *args, *catalogs, "--today", TODAY + timedelta(day), cwd=self.root / "agent", env={"SKILLGAP_MODEL": "off"}
        )

    def night(self, *args):
        report = self.skillgap("run", "--dry-run", "--json", *args).json
        assert report["error"] is None
        return report | {"said": [(a["kind"], a["secret"] or a["skill"]) for a in report["answers"]]}
