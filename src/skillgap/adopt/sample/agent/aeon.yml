skills:
  rss-digest: { enabled: true, schedule: "0 7 * * *" }
  link-check: { enabled: false, schedule: "0 10 * * 5" }
  weekly-review: { enabled: true, schedule: "0 9 * * 1" }

  # --- Fallback ---
  heartbeat: { enabled: true, schedule: "0 * * * *" }
