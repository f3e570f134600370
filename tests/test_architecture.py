"""The code has the layers of docs/architecture.md, and the public surface of the manual."""

import ast
import inspect
import re
import textwrap
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import tway

ROOT = Path(__file__).parents[1]
REFERENCE = (ROOT / "docs/reference.md").read_text(encoding="utf-8")
CLASSES = [name for name in tway.__all__ if inspect.isclass(getattr(tway, name))]


def layers(folder):
    """The modules of one table, from the top."""
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    table = page.partition(f"| module in `{folder}` |")[2].partition("\n\n")[0]
    return re.findall(r"`(\w+)`", "".join(re.findall(r"^\|[^|]*", table, re.MULTILINE)))


def upward(imports, order):
    return {(user, used) for user, used in imports if order.index(used) < order.index(user)}


def test_rust_imports_point_down():
    imports = set()
    for path in (ROOT / "src").rglob("*.rs"):
        if path.stem not in ("lib", "testing", "tests"):
            code = path.read_text(encoding="utf-8").partition("#[cfg(test)]\nmod tests {")[0]
            user = path.relative_to(ROOT / "src").parts[0].removesuffix(".rs")
            imports |= {(user, used) for used in re.findall(r"\bcrate::([a-z_]+)", code)}
    assert ("covering", "model") in imports
    assert not upward(imports, layers("src"))


def imported(node):
    """The dotted names that the code imports when it runs, inside functions too."""
    if isinstance(node, ast.ImportFrom):
        yield from (f"{node.module}.{alias.name}" for alias in node.names)
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from imported(child)


def test_python_imports_point_down_and_never_in_a_circle():
    trees = {
        ".".join(path.relative_to(ROOT / "python").with_suffix("").parts): ast.parse(path.read_bytes())
        for path in (ROOT / "python").rglob("*.py")
        if not path.stem.startswith("__")
    }
    graph = {
        module: {name if name in trees else name.rpartition(".")[0] for name in imported(tree)} & trees.keys()
        for module, tree in trees.items()
    }
    TopologicalSorter({module: graph[module] for module in graph if module.startswith("tway.")}).prepare()
    layer = {module: module.removeprefix("tway.").partition(".")[0] for module in graph}
    imports = {(layer[user], layer[used]) for user in graph for used in graph[user]}
    assert ("_named", "_engine") in imports
    assert not upward(imports, layers("python/tway"))


def manual_of(name):
    return "".join(part for part in REFERENCE.split("\n## ") if name in part.partition("\n")[0].split())


def members(cls):
    own = [base for base in cls.__mro__ if base.__module__.startswith("tway")]
    names = {name for base in own for name in [*vars(base), *inspect.get_annotations(base)]}
    for init in (vars(base).get("__init__") for base in own if not hasattr(base, "__dataclass_fields__")):
        nodes = ast.walk(ast.parse(textwrap.dedent(inspect.getsource(init)))) if init else ()
        names |= {n.attr for n in nodes if isinstance(n, ast.Attribute) and isinstance(n.ctx, ast.Store)}
    return sorted(name for name in names if not name.startswith("_"))


def call_of(name, function):
    """The call as the manual spells it."""
    signature = inspect.signature(function)
    bare = [p.replace(annotation=p.empty) for p in signature.parameters.values() if p.name != "self"]
    return name + str(inspect.Signature(bare)).replace("'", '"')


@pytest.mark.parametrize("name", tway.__all__)
def test_every_public_name_is_in_the_reference(name):
    value = getattr(tway, name)
    is_called = inspect.isfunction(value) or name == "Model"
    assert re.search(rf"\b{re.escape(call_of(name, value) if is_called else name)}(?!\w)", REFERENCE)


@pytest.mark.parametrize("name", CLASSES)
def test_every_public_member_is_in_the_manual(name):
    cls, manual = getattr(tway, name), manual_of(name)
    wanted = [
        call_of(member, value) if callable(value := getattr(cls, member, None)) else member
        for member in members(cls)
    ]
    assert [each for each in wanted if f".{each}`" not in manual] == []
    assert cls.__module__ == "tway"


def test_the_package_has_no_other_public_name():
    assert {name for name in dir(tway) if not name.startswith("_")} == set(tway.__all__) - {"__version__"}
