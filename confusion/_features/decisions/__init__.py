"""With no truth: what was decided, and for whom."""
