"""The JSON form of a result, its versions, and files on disk."""
