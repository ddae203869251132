# One line for each skill. skillgap adds new ones disabled; you turn them on.
skills:
  # Off for Aeon's scheduler, because .github/workflows/search-skill.yml runs it every night.
  search-skill: { enabled: false, schedule: "workflow_dispatch", var: "" }
