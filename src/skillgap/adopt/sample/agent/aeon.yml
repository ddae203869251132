skills:
  rss-digest: { enabled: true, schedule: "0 7 * * *" }
  weekly-review: { enabled: true, schedule: "0 9 * * 1" }

  # --- Fallback ---
  heartbeat: { enabled: true, schedule: "0 * * * *" }
