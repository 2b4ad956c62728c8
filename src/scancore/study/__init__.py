"""What the rules of the workflow run. The library does not depend on any of it."""
