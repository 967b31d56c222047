"""The release, for the package metadata, `--version` and stored results."""

VERSION = "0.2.0"
