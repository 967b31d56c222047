"""How good are whole sets of labels?"""
