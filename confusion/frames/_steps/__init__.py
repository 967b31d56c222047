"""Steps from a `Table` to a `Table`. After them, nothing knows what shape the input had."""
