# One line for each skill. skillgap adds new ones disabled; you turn them on.
skills:
