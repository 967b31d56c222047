"""Intervals, gaps between groups, paired tests and the choice of a threshold."""
