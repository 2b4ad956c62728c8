"""Every use of the private parts of Snakemake's Slurm plugin.

The plugin waits without end for a job that squeue no longer lists. With a short MinJobAge it turns to sacct,
and waits without end there too if the cluster keeps no accounts. It has no setting for either, so
pyproject.toml caps its version, and tests/test_internals.py says when these parts move.
"""

import subprocess
import sys
from functools import cache
from typing import Any

# The plugin takes such a job as ended, and Snakemake then judges it by its output, which is written
# atomically.
_GONE = "UNKNOWN"


class _Queue(dict[str, str]):
    """Job states by id. A submitted job is listed at once, so one that is missing has ended."""

    def __contains__(self, _: object) -> bool:
        return True

    def __missing__(self, _: str) -> str:
        return _GONE


def notice_jobs_that_left_the_queue() -> None:
    if (plugin := sys.modules.get("snakemake_executor_plugin_slurm")) is None:
        return
    query, is_installed = plugin.query_job_status, plugin.is_query_tool_available
    seen: dict[str, str] = {}

    async def query_job_status(command: str, logger: Any) -> tuple[Any, Any]:
        asks_queue = command.startswith("squeue")
        # Without --all, a job in a hidden partition would seem to have ended.
        states, seconds = await query(f"{command} --all" if asks_queue else command, logger)
        if states is None or not asks_queue:
            return states, seconds
        seen.update(dict.fromkeys(states, _GONE))  # or the plugin warns of the ones that went
        return _Queue(seen | states), seconds

    @cache
    def is_query_tool_available(tool: str) -> bool:
        return bool(is_installed(tool)) and (tool != "sacct" or _keeps_accounts())

    vars(plugin).update(query_job_status=query_job_status, is_query_tool_available=is_query_tool_available)


def _keeps_accounts() -> bool:
    command = ["sacct", "--allocations", "--noheader", "--starttime", "now"]
    return subprocess.run(command, capture_output=True, check=False).returncode == 0
