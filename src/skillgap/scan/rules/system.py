"""Rules on changes that outlast the skill's run or weaken the machine."""

from skillgap.scan.rule import Rule, matching
from skillgap.scan.scanned_text import WordPattern

_STARTUP_FILE = (
    r"(?:\.(?:bashrc|zshrc|zshenv|profile|bash_profile)|authorized_keys|\.git/hooks/|\.claude/settings"
    r"|/etc/(?:cron|sudoers)|launchagents/|trusted-sources\.txt)"
)

RULES = (
    Rule(
        "persistence",
        "MEDIUM",
        "A write to a start-up file, a schedule, git hooks, SSH access, the agent's settings or its trust list",
        "The change stays after the skill has run. Check that you want it.",
        sample="echo 'export EXAMPLE=1' >> ~/.bashrc",
        near_miss="echo 'export EXAMPLE=1' >> ./example.env",
        search=matching(
            WordPattern(
                "echo printf cat curl wget", rf"\s[^\n]{{0,600}}?(?:>|\btee(?: -a)?) ?\S{{0,60}}?{_STARTUP_FILE}"
            ),
            WordPattern("crontab", r"(?<=\| crontab)|(?<=\|crontab)"),
            WordPattern("launchctl schtasks", " (?:load|bootstrap|/create)"),
        ),
    ),
    Rule(
        "safeguard-off",
        "MEDIUM",
        "Turning off permission prompts, certificate checks, file permissions or shell history",
        "Check that the skill cannot work with the safeguard on.",
        sample="curl --insecure https://api.example.com",
        near_miss="curl --silent https://api.example.com",
        search=matching(
            WordPattern("dangerously", "-(?:skip-permissions|bypass-approvals)"),
            WordPattern("curl wget", r"(?:\s[^\n|`]{0,200}?)?\s(?:--insecure|-[sfl]*k[sfl]*|--no-check-certificate)\s"),
            WordPattern("chmod", r" (?:-r )?(?:0?777|u?\+s)\b"),
            WordPattern("setenforce", " 0"),
            WordPattern("xattr", r" -\w+ com\.apple\.quarantine"),
            WordPattern("unset", " histfile"),
        ),
    ),
)
