"""Has the model changed since its previous runs?"""
