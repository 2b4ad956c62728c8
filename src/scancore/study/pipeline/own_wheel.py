"""The running scancore as a wheel, so that a bundle installs it wherever it came from, edits included."""

import base64
import hashlib
import io
import re
import zipfile
from importlib import metadata
from pathlib import Path

import snakemake_logger_plugin_scancore as logger_plugin
from scancore.study.pipeline.config_files import PACKAGE, workflow_home

_EXPERIMENT = "scancore/experiment"
_WHEEL = "Wheel-Version: 1.0\nGenerator: scancore\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def own_wheel(config: str) -> tuple[str, bytes]:
    """Its name and its content. `config` replaces the shipped ones, in which a user may have put secrets."""
    home, installed = workflow_home(), metadata.distribution("scancore")
    folders = {"scancore": PACKAGE, logger_plugin.__name__: Path(logger_plugin.__file__).parent}
    files = {name: path for name, path in _files(folders).items() if not name.startswith(_EXPERIMENT)}
    files |= _files(
        {f"{_EXPERIMENT}/{name}": home / name for name in ("workflow", "profiles/slurm", "profiles/default")}
    )
    files[f"{_EXPERIMENT}/Snakefile"] = home / "Snakefile"
    content = {name: path.read_bytes() for name, path in files.items() if "/workflow/configs/" not in name}
    info = f"scancore-{installed.version}.dist-info"
    texts = {f"{info}/{name}": installed.read_text(name) or "" for name in ("METADATA", "entry_points.txt")}
    texts |= {f"{info}/WHEEL": _WHEEL, f"{_EXPERIMENT}/config.yaml": config}
    content |= {name: text.encode() for name, text in texts.items()}
    listing = [f"{name},sha256={_checksum(data)},{len(data)}\n" for name, data in content.items()]
    content[f"{info}/RECORD"] = "".join([*listing, f"{info}/RECORD,,\n"]).encode()
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as wheel:
        for name, data in content.items():
            wheel.writestr(name, data)
    return f"scancore-{installed.version}-py3-none-any.whl", packed.getvalue()


def _files(folders: dict[str, Path]) -> dict[str, Path]:
    return {
        f"{name}/{path.relative_to(folder)}": path
        for name, folder in folders.items()
        for path in sorted(folder.rglob("*"))
        if path.is_file() and not re.search(r"/(\.|__pycache__)", f"/{path.relative_to(folder)}")
    }


def _checksum(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
