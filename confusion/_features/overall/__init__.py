"""How good is the model over all rows, and does it beat guessing?"""
