# Settings for skillgap. Each one is optional; a line that is commented out shows the default.

# `aeon` for a fork of Aeon, `plain` for any other project; else detected.
# layout: null

# Curated catalogs: OWNER/REPO, a git URL, a folder, or OWNER/REPO=MIRROR.
catalogs: ["vercel-labs/agent-skills", "anthropics/skills", "BankrBot/skills", "aeonfun/aeon", "besoeasy/open-skills", "vm0-ai/vm0-skills", "himself65/finance-skills", "ReScienceLab/opc-skills", "anthropics/knowledge-work-plugins", "K-Dense-AI/scientific-agent-skills"]

# Also search with `npx skills find`.
# npx: true

# Also search the skills.sh directory.
# skills_sh: true

# Use the local embedding model to find paraphrases.
# model: true

# Categories of open issues that can name a gap, in order.
# issue_categories: ["missing-secret", "api-change", "permanent-limitation", "quality-regression", "sandbox-limitation"]

# Headings in memory/MEMORY.md that hold priorities; the first one present is read.
# priority_sections: ["Next Priorities", "Current Goals"]

# More services to recognise: each name with its other spellings.
# services: {}

# More groups of words that mean the same thing.
# aliases: []

# More words that are too general to name a capability.
# general_words: []

# The secrets that skills may rely on, in place of those that Aeon's files name.
# secrets: null

# More programs that your runner has.
# programs: []

# Days that a gap rests after an answer.
# rest_days: 7

# Install pull requests that may be open at once; 0 never installs.
# max_open_prs: 1

# The category to write into an imported SKILL.md.
# category: null

# Your own commands to run after an install, without a shell or secrets.
# after_install: []

# Files that those commands may change in an install pull request; `*` is a wildcard.
# generated_files: []

# Days that a new version must stand still before `upkeep` proposes it.
# minimum_age_days: 3

# Update pull requests that may be open at once; 0 opens none.
# max_open_updates: 2

# Skills that `update` and `upkeep` leave at their version.
# pinned: []

# Keep one issue that lists open needs, waiting pull requests and outcomes.
dashboard: true

# A language model that helps to judge: its `protocol`, `url`, `model` and `secret`.
# advisor: null

# Your own command to send messages with; it gets the message as last argument.
# notify_script: null

# A branch for the log and the ledger, if the default branch is protected.
# log_branch: null

# Seconds that a run may take to search, install and open its PR.
# deadline_seconds: 420
