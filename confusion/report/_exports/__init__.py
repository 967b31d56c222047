"""The formats that take more than a template."""
