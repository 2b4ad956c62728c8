"""What every layer needs and none owns: errors, compilation, threads, files, memory, progress."""
