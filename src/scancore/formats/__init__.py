"""Graph files: one reader for each format."""
