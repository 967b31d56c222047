"""A folder for each question, with its analysis and its findings. None imports another."""
