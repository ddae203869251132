"""Every rule, by what it guards against."""

from skillgap.scan.rule import Rule as Rule
from skillgap.scan.rules import (
    agent_files,
    destruction,
    execution,
    frontmatter,
    hiding,
    instructions,
    prose_downloads,
    prose_secrets,
    redirection,
    secrets,
    system,
)

RULES = (
    *execution.RULES,
    *secrets.RULES,
    *prose_downloads.RULES,
    *prose_secrets.RULES,
    *redirection.RULES,
    *destruction.RULES,
    *instructions.RULES,
    *agent_files.RULES,
    *hiding.RULES,
    *frontmatter.RULES,
    *system.RULES,
)
