"""What every kernel agrees on: its options, its result and the exact similarity rule."""
