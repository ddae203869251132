"""What a skill needs in order to do its main job, whether the runner has it (gate 2), and what it may be given."""
