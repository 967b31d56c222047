"""How often is the answer none of the classes, and what does that do to the figures?"""
