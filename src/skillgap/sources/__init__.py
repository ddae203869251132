"""Reading skills out of a git repository or a folder, at one commit and without a checkout."""
