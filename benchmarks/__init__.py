"""Measurements of speed, memory, coverage and false alarms."""
