"""A module imports only from its own layer and those above it, and never in a circle."""

import ast
import graphlib
from pathlib import Path

import segmeans

PACKAGE = Path(segmeans.__file__).parent
LAYERS = [
    *("_kernels", "_arguments", "_cores", "_heap", "_pool", "_threads"),
    *("_pixels", "_dask", "_rehearsal", "features", "_summaries", "_cluster"),
    *(
        "_drawing",
        "_objects",
        "_tracks",
        "_model",
        "methods",
        "_lazy_fit",
        "_segment",
        "_video",
        "_foreground",
        "_learn",
    ),
    *("_regions", "metrics", "_memory", "compat", "_warm_up", "cli", "__main__"),
]


def name_of(path):
    return ".".join(path.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__")


MODULES = {name_of(path): path for path in PACKAGE.rglob("*.py") if path != PACKAGE / "__init__.py"}


def imports(node, path):
    """The modules of the package that a file imports at any depth, but not for annotations alone."""
    if isinstance(node, ast.ImportFrom) and node.level:
        base = path.parents[node.level - 1].joinpath(*(node.module or "").split("."))
        for alias in node.names:
            yield next(
                (n for p in (base / alias.name, base) if p != PACKAGE and (n := name_of(p)) in MODULES), None
            )
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from imports(child, path)


GRAPH = {
    name: {found for found in imports(ast.parse(path.read_bytes()), path) if found}
    for name, path in MODULES.items()
}


def layer(module):
    return LAYERS.index(module.partition(".")[0])


def test_imports_point_up():
    assert "_pixels" in GRAPH["_segment"]
    assert [(a, b) for a, found in GRAPH.items() for b in found if layer(b) > layer(a)] == []


def test_there_is_no_circle():
    graphlib.TopologicalSorter(GRAPH).prepare()


def test_only_their_own_modules_know_of_numba_and_dask():
    for name, path in MODULES.items():
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom) and not getattr(node, "level", 0):
                library = (getattr(node, "module", None) or node.names[0].name).partition(".")[0]
                assert library != "numba" or name.startswith("_kernels"), name
                if library in ("dask", "distributed"):
                    assert name.startswith("_dask") or "lazy" in name, name
