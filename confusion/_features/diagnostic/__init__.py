"""What is a prediction of the positive class worth, as a test?"""
