# Settings for skillgap. Each one is optional; a line that is commented out shows the default.

# Curated catalogs: OWNER/REPO, a git URL, a folder, or OWNER/REPO=MIRROR.
# catalogs: ["vercel-labs/agent-skills", "anthropics/skills", "BankrBot/skills", "aeonfun/aeon"]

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
category: "productivity"

# Your own commands to run after an install, without a shell or secrets.
after_install: ["bin/generate-skills-json"]

# Files that those commands may change in an install pull request; `*` is a wildcard.
generated_files: ["catalog/skills.json"]

# Your own command to send messages with; it gets the message as last argument.
# notify_script: null

# A branch for the log and the ledger, if the default branch is protected.
# log_branch: null

# Seconds that a run may take to search, install and open its PR.
# deadline_seconds: 420
