"""What one sentence says: a wish, a want, trouble with a service, or the state of a secret."""
