"""Which classes are missed, and what are they taken for?"""
