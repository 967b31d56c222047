"""Do the errors fall evenly on the groups?"""
