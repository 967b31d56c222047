"""Are these the rows that they should be?"""
