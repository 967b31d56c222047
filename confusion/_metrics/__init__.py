"""The metric types, the definitions (a file for each family), averages and the catalogue."""
