import ast
import re
import sys
from importlib.metadata import packages_distributions

from tests.lowest import lowest_requirements
from tests.projects import ROOT


def imported_packages(file):
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module.partition(".")[0]


def test_whatever_the_source_imports_is_declared_with_a_floor():
    assert all("==" in line for line in lowest_requirements())
    declared = {name for line in lowest_requirements() for name in re.findall(r"[\w-]+", line.partition("==")[0])}
    imported = {package for file in (ROOT / "roadworthy").rglob("*.py") for package in imported_packages(file)}
    providers = packages_distributions()
    undeclared = [
        package
        for package in imported - sys.stdlib_module_names - {"roadworthy"}
        if not declared & {name.lower().replace("_", "-") for name in providers.get(package, [package])}
    ]
    assert undeclared == []
