"""What the reviews of all kinds of branch share."""
