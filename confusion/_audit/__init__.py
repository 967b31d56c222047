"""The evaluation, its findings and its rules, all pure; and the stored form of the result."""
