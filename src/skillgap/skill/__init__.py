"""One pass over a skill's files, which gives its facts. Nothing is run."""
