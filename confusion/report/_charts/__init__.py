"""Drawings, as coordinates or pixels."""
