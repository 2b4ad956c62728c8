"""Run the command line in a fresh process, forked from one that has already imported the slow libraries.

Importing Snakemake takes longer than most of the plans that the tests make. scancore is imported anew.
"""

import multiprocessing
import os
import sys
from pathlib import Path
from tempfile import NamedTemporaryFile

_SERVER = multiprocessing.get_context("forkserver")
_SERVER.set_forkserver_preload(
    ["snakemake.cli", "snakemake.workflow", "snakemake.scheduling.greedy", "pandas", "scipy.special", "typer"]
)


def scancore(*arguments, cwd):
    """The exit status, and what it wrote to either stream."""
    with NamedTemporaryFile() as said:
        process = _SERVER.Process(
            target=_main, args=(list(map(str, arguments)), cwd, dict(os.environ), said.name)
        )
        process.start()
        try:
            process.join(600)
            return process.exitcode, Path(said.name).read_text()
        finally:
            process.kill()


def _main(arguments, cwd, environment, said):
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    sys.path[:0] = filter(None, environment.get("PYTHONPATH", "").split(os.pathsep))
    sys.argv = ["scancore", *arguments]
    file = os.open(said, os.O_WRONLY | os.O_APPEND)
    for stream in (1, 2):
        os.dup2(file, stream)
    from scancore.cli.main import main

    main()
