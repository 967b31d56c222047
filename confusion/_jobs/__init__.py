"""Job files, and running one against its history."""
