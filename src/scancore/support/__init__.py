"""What every layer needs and none owns: errors, compilation, threads, files, memory, progress."""

import time

IMPORTED_AT = time.time()  # before any other module of scancore was read
