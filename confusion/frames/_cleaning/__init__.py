"""From the distinct combinations to counts: spellings, missing values and mistaken columns."""
