import ast
import inspect
import tomllib

from support.figures import ROOT

from fourslices.model.bayes.slices import four_slices

SOURCE = ROOT / "src" / "fourslices"
FLOW = [
    "errors",
    "files",
    "formula",
    "progress",
    "workers",
    "study",
    "data",
    "model",
    "output",
    "auditing",
    "batch",
    "classroom",
    "api",
    "cli",
    "__main__",
    "__init__",
]
"""A part may import only from the parts before it."""
NEVER = {"model": {"data", "files"}}


def test_imports_go_one_way():
    for path in SOURCE.rglob("*.py"):
        part = path.relative_to(SOURCE).parts[0].removesuffix(".py")
        modules = [
            node.module for node in ast.walk(ast.parse(path.read_text("utf-8"))) if isinstance(node, ast.ImportFrom)
        ]
        used = {module.split(".")[1] for module in modules if module.startswith("fourslices.")}
        assert used <= set(FLOW[: FLOW.index(part) + 1]) - NEVER.get(part, set()), path


def test_the_docs_show_the_four_slices_own_code():
    assert inspect.getsource(four_slices) in (ROOT / "docs" / "architecture.md").read_text("utf-8")


def test_every_package_ships():
    found = {".".join(path.parent.relative_to(ROOT / "src").parts) for path in SOURCE.rglob("__init__.py")}
    found |= {
        ".".join(("fourslices", *path.parent.relative_to(ROOT).parts))
        for path in (ROOT / "templates").rglob("__init__.py")
    }
    assert found == set(tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"])
