"""Run the command line as a user does."""

import subprocess
import sys


def scancore(*arguments, **options):
    command = [sys.executable, "-m", "scancore", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)
