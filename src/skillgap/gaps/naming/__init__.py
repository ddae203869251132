"""Turns a service, a skill, a secret or a request into a query."""
