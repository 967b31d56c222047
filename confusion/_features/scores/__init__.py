"""Where should the threshold go?"""
