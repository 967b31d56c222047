"""Are the probabilities any good, and can they be taken at their word?"""
