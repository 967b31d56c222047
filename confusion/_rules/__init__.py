"""Rules, the runs that they look back on, and the judging of one against the other."""
