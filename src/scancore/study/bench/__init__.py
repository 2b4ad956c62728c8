"""The timing loop, its run records and the peers."""
