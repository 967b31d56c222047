"""What everything uses: errors, labels and their order, number formats, and the hooks."""
