"""The catalogue of named datasets, and their download."""
