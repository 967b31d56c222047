"""A view for each section of the report. `order` lists them."""
