"""Runs the analyses over the counts, and adds evaluations."""
