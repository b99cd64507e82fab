import ast
from collections import defaultdict

import pytest

from driftsift.fingerprint import direct_dependencies
from driftsift.project import PACKAGE

FILES = sorted(PACKAGE.rglob("*.py"))
COMPILING = {"borrowing", "kernels", "spans"}
BASE = {"auc", "display", "errors", "files", "fingerprint", "project"} | COMPILING
LIBRARY = {"columns", "io", "drift", "selection"}
# What each part may import besides itself and BASE, as docs/architecture.md draws it.
ALLOWED = {
    **{part: set() for part in BASE | {"columns", "__init__"}},
    "io": {"columns"},
    "drift": {"columns", "io"},
    "selection": {"columns"},
    "reselection": LIBRARY - {"io"},
    "pages": LIBRARY | {"reselection"},
    "studies": LIBRARY | {"pages", "workflow"},
    "workflow": {"io"},
    "cli": LIBRARY | {"pages", "reselection"},
}


def part(file):
    return file.relative_to(PACKAGE).parts[0].removesuffix(".py")


def imported_modules(file):
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (node.module, *(f"{node.module}.{alias.name}" for alias in node.names))


def test_the_digests_see_every_import_that_python_does():
    by_name = {".".join(f.relative_to(PACKAGE.parent).with_suffix("").parts): f for f in FILES}
    for file in FILES:
        parsed = {by_name[name] for name in imported_modules(file) if name in by_name}
        assert parsed == {path for path in direct_dependencies(file) if path.suffix == ".py"}, file
        if file.name == "__init__.py" and file.parent != PACKAGE:
            assert len(ast.parse(file.read_text()).body) <= 1, f"no digest covers {file}"


def test_every_template_and_style_belongs_to_a_module():
    named = {path for file in FILES for path in direct_dependencies(file)}
    used = named | {path for file in named for path in direct_dependencies(file)}
    assets = {path for path in PACKAGE.rglob("*.*") if ".py" not in path.suffix}
    assets.remove(PACKAGE / "py.typed")
    assert assets <= used


@pytest.mark.parametrize("name", sorted({part(file) for file in FILES}))
def test_imports_run_one_way(name):
    own = [file for file in FILES if part(file) == name]
    reached = {part(path) for file in own for path in direct_dependencies(file)}
    assert reached <= ALLOWED[name] | BASE | {name}
    assert not [m for file in own for m in imported_modules(file) if m.startswith("snakemake")]


def test_no_two_classes_share_a_name():
    homes = defaultdict(list)
    for file in FILES:
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.ClassDef):
                homes[node.name].append(str(file.relative_to(PACKAGE)))
    assert {name: files for name, files in homes.items() if len(files) > 1} == {}
