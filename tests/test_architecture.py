import ast
import tomllib

from support.figures import ROOT

SOURCE = ROOT / "src" / "fourslices"
FLOW = [
    "errors",
    "files",
    "workers",
    "formula",
    "study",
    "sources",
    "bayes",
    "results",
    "priors",
    "parts",
    "model",
    "report",
    "xlsx",
    "workbook",
    "studies",
    "pages",
    "handout",
    "auditing",
    "batch",
    "classroom",
    "result",
    "cli",
    "__main__",
    "__init__",
]
"""A part may import only from the parts before it."""
NEVER = {"model": {"sources", "files"}, "handout": {"workbook"}}


def test_imports_go_one_way():
    for path in SOURCE.rglob("*.py"):
        part = path.relative_to(SOURCE).parts[0].removesuffix(".py")
        modules = [
            node.module for node in ast.walk(ast.parse(path.read_text("utf-8"))) if isinstance(node, ast.ImportFrom)
        ]
        used = {module.split(".")[1] for module in modules if module.startswith("fourslices.")}
        assert used <= set(FLOW[: FLOW.index(part) + 1]) - NEVER.get(part, set()), path


def test_every_package_ships():
    found = {
        ".".join(path.parent.relative_to(base).parts) for base in (ROOT / "src",) for path in base.rglob("__init__.py")
    }
    found |= {
        ".".join(("fourslices", *path.parent.relative_to(ROOT).parts))
        for path in (ROOT / "templates").rglob("__init__.py")
    }
    assert found == set(tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"])
