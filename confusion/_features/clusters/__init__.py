"""How much less do the rows say, for coming in clusters?"""
