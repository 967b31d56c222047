"""Is the model better than the baseline model?"""
