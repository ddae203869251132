"""Fits the ranker of gap fit to labelled queries."""
