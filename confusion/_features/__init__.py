"""A file or a folder for each question, with its analysis and findings. None imports another."""
