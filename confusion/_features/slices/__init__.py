"""Where is the model worst?"""
