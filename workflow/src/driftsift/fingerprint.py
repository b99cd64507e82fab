"""Digests of source code, which key both the workflow's cache and the compiled kernels."""

import hashlib
import re
from functools import cache
from pathlib import Path

from driftsift.project import PACKAGE

# Relative imports are banned by the linter, so these are all the ways to reach another module.
# A test holds this pattern to Python's parser, which is too slow to run at every start.
_IMPORT = re.compile(
    rb"^ *(?:lazy )?(?:from (driftsift[\w.]*) import (\([^)]*\)|.*)|import (driftsift[\w.]*))",
    re.MULTILINE,
)
# Templates and styles count as code. A file uses one beside it when it quotes its name.
_ASSET = re.compile(rb"\"([\w./-]+\.(?:jinja|css|js|mplstyle))\"")


def _source_file(module: str) -> Path:
    return PACKAGE.joinpath(*module.split(".")[1:]).with_suffix(".py")


@cache
def direct_dependencies(file: Path) -> frozenset[Path]:
    """The package's modules that `file` imports, anywhere in it, and the assets that it names."""
    source = file.read_bytes()
    modules = []
    for parent, names, plain in _IMPORT.findall(source):
        module = (parent or plain).decode()
        modules += [module, *(f"{module}.{name}" for name in re.findall(r"\w+", names.decode()))]
    files = [_source_file(module) for module in modules if "." in module]
    files += [file.parent / name.decode() for name in _ASSET.findall(source)]
    return frozenset(path for path in files if path.is_file())


@cache
def code_digest(module: str) -> str:
    """A digest of `module` and all that it uses from this package. File times play no part."""
    reached: set[Path] = set()
    pending = {_source_file(module)}
    while pending:
        reached.add(file := pending.pop())
        pending |= direct_dependencies(file) - reached
    digest = hashlib.sha256()
    for file in sorted(reached):
        digest.update(file.relative_to(PACKAGE).as_posix().encode() + b"\0" + file.read_bytes())
    return digest.hexdigest()[:16]
