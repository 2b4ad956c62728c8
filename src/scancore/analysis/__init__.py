"""What follows from the counts besides SCAN: communities, trusses and similar pairs."""
