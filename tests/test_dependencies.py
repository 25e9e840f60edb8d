import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).parents[1]


def plain(requirement):
    return re.match(r"[\w.-]+", requirement)[0].lower().replace("_", "-")


def imported_packages():
    for part in ("core", "store", "api", "worker", "cli", "migrations"):
        for path in (ROOT / part).rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_text())):
                if isinstance(node, ast.Import):
                    yield from (alias.name.partition(".")[0] for alias in node.names)
                elif isinstance(node, ast.ImportFrom):
                    yield node.module.partition(".")[0]


def test_every_imported_package_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = [
        each for name, extra in project["optional-dependencies"].items() if name != "dev" for each in extra
    ]
    declared, providers = set(map(plain, project["dependencies"] + extras)), packages_distributions()
    foreign = {
        name for name in imported_packages() if not name.startswith("rfselect")
    } - sys.stdlib_module_names
    assert [
        name for name in sorted(foreign) if declared.isdisjoint(map(plain, providers.get(name, [])))
    ] == []
