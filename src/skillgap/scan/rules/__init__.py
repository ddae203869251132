"""Every rule, by what it guards against."""

from skillgap.scan.rules import destruction, execution, frontmatter, hiding, instructions, secrets, system

RULES = (
    *execution.RULES,
    *secrets.RULES,
    *destruction.RULES,
    *instructions.RULES,
    *hiding.RULES,
    *frontmatter.RULES,
    *system.RULES,
)
