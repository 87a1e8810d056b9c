"""Imports a user's module, from beside their files or from the environment, and digests its code."""

import ast
import inspect
import sys
import sysconfig
import traceback
from collections.abc import Iterator
from importlib import invalidate_caches
from importlib.util import cache_from_source, find_spec, resolve_name
from pathlib import Path
from pkgutil import resolve_name as resolve_object
from threading import RLock
from typing import Any

from fedskill.common.base import digest

_OURS = ("fedskill", "privacy", "tasks_manifest", "suites")
_importing = RLock()
_imported: dict[str, tuple[Path, dict[Path, bytes]]] = {}
"""Each module that came from a user's folder: that folder, and the module's files as they were then."""
_beside: dict[Path, None] = {}


def look_in(folder: Path) -> None:
    """For plug-ins that are named on the command line or in a roster, and lie beside a setting."""
    _beside[folder] = None


def resolve(path: str, folder: Path | None = None) -> Any:
    """`path` is `module:object`. A module that was edited since this process imported it is read again."""
    module = path.partition(":")[0]
    top = module.partition(".")[0]
    places = [] if top in _OURS else [*([folder] if folder else []), Path.cwd(), *reversed(_beside)]
    if not (root := next((place for place in places if _file(place, module)), None)):
        return resolve_object(path)
    with _importing:
        now = root, _contents(root, module)
        if _imported.get(module) != now:
            _prepare(module, *now)
            _imported[module] = now
        return resolve_object(path)


def digest_of(path: str) -> str:
    """Of the module, the modules beside it that it imports, and the other files of their packages."""
    module = path.partition(":")[0]
    if module in _imported:
        root, contents = _imported[module]
    elif source := getattr(sys.modules[module], "__file__", None) if module != "__main__" else None:
        root = Path(source).parents[module.count(".") + (Path(source).stem == "__init__")]
        contents = _contents(root, module)
    else:
        return digest(_code(resolve_object(path)))
    return digest({file.relative_to(root).as_posix(): data.hex() for file, data in contents.items()})


def described(error: Exception) -> str:
    """With the line of the user's code that raised it."""
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.name == "<module>"]
    where = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""
    return f"{type(error).__name__}: {error}{where}"


def _prepare(module: str, root: Path, contents: dict[Path, bytes]) -> None:
    earlier = {*_imported.get(module, (root, {}))[1]}
    for name, loaded in list(sys.modules.items()):
        if (source := vars(loaded).get("__file__") if loaded else None) and Path(source) in earlier:
            del sys.modules[name]
    if module in _imported and str(_imported[module][0]) in sys.path and _imported[module][0] != root:
        sys.path.remove(str(_imported[module][0]))
    if str(root) not in sys.path:
        sys.path.append(str(root))  # Last, so that nothing of the user's stands in for a library.
    invalidate_caches()
    found = find_spec(module)
    if not (found and found.origin and Path(found.origin).resolve() == _file(root, module)):
        raise ImportError(f"another module is named {module.partition('.')[0]} too: rename the one in {root}")
    for file in contents:
        # Python takes a file of the same size and second for unchanged.
        if file.suffix == ".py" and module in _imported:
            Path(cache_from_source(str(file))).unlink(missing_ok=True)


def _file(root: Path, module: str) -> Path | None:
    base = root.joinpath(*module.split("."))
    found = (base / "__init__.py", base.with_name(f"{base.name}.py")) if module else ()
    return next((file.resolve() for file in found if file.is_file()), None)


def _contents(root: Path, module: str) -> dict[Path, bytes]:
    # Among installed packages, its neighbours are libraries and not the user's code.
    is_installed = root in (Path(sysconfig.get_path("purelib")), Path(sysconfig.get_path("stdlib")))
    found: dict[Path, bytes] = {}
    waiting = [module]
    while waiting:
        name = waiting.pop()
        top = name.partition(".")[0]
        is_foreign = top in _OURS or (is_installed and top != module.partition(".")[0])
        if is_foreign or not (file := _file(root, name)) or file in found:
            continue
        found[file] = file.read_bytes()
        package = name if file.stem == "__init__" else name.rpartition(".")[0]
        waiting += [package, *_imports(found[file], package)]
        if package:
            found |= {path: path.read_bytes() for path in _data(file.parent)}
    return found


def _data(package: Path) -> Iterator[Path]:
    """Prompts and the like."""
    return (p for p in package.rglob("[!.]*") if p.suffix in (".md", ".txt", ".j2", ".jinja") and p.is_file())


def _imports(source: bytes, package: str) -> Iterator[str]:
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), package)
            yield from (base, *(f"{base}.{alias.name}" for alias in node.names))


def _code(thing: Any) -> object:
    """Of a class in a script or a notebook, whose file also holds what only calls it, or does not exist."""
    if inspect.isclass(thing):
        return {name: _code(value) for name, value in vars(thing).items() if not name.startswith("_abc")}
    if code := getattr(thing, "__code__", thing if inspect.iscode(thing) else None):
        defaults = repr(getattr(thing, "__defaults__", None))
        return code.co_code.hex(), code.co_names, [_code(constant) for constant in code.co_consts], defaults
    return repr(thing) if isinstance(thing, str | int | float | tuple | list) else None
