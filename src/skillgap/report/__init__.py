"""What the operator reads: messages, pull requests, the log and the job summary."""
