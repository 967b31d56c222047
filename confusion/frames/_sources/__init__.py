"""From paths and frames to batches of rows: a file for each format."""
