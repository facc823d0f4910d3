"""Finds which files of a Rust crate use which others, by following each path to the file that defines its item."""
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

COMMENT_OR_LITERAL = re.compile(r"""//[^\n]*|/\*.*?\*/|\bb?r(#*)".*?"\1|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'""", re.S)
# This relies on rustfmt, which closes a module at the indentation that opened it.
TEST_MODULE = re.compile(r"^( *)#\[cfg\(test\)\]\s*(?:#.*\s*)*(?:pub\S* )?mod \w+(?:;| \{\}| \{(?s:.*?)^\1\})", re.M)
USE = re.compile(r"(\bpub(?:\([^)]*\))? )?\buse ([^;]+);")
MOD = re.compile(r"\bmod (\w+);")
# Not a field or a method, which follows a single dot.
INLINE_PATH = re.compile(r"(?<!::)(?<![^.]\.)\b\w+(?:::\w+)*")


class Use(NamedTuple):
    """One name that a `use` item brings into scope."""

    name: str
    path: list[str]
    is_public: bool


@cache
def code_of(file: Path) -> str:
    """A file without its comments, literals and test modules. The constants that a format string names are kept."""

    def constants(match: re.Match[str]) -> str:
        return "" if match[0].startswith("/") else " ".join(re.findall(r"\{([A-Z]\w*)", match[0]))

    return TEST_MODULE.sub("", COMMENT_OR_LITERAL.sub(constants, file.read_text()))


@cache
def uses_of(file: Path) -> list[Use]:
    uses = []
    for visibility, tree in USE.findall(code_of(file)):
        # Multiply out the innermost braces until none are left.
        while group := re.search(r"([\w:]*)\{([^{}]*)\}", tree):
            leaves = (group[1] + leaf.strip() for leaf in group[2].split(",") if leaf.strip())
            tree = tree[: group.start()] + ",".join(leaves) + tree[group.end() :]
        for leaf in tree.split(","):
            text, _, alias = leaf.partition(" as ")
            path = text.removesuffix("::self").split("::")
            uses.append(Use(alias or path[-1], path, bool(visibility)))
    return uses


@cache
def children_of(file: Path) -> dict[str, Path]:
    """The file of each module that a file declares."""
    folder = file.parent if file.stem in ("lib", "main", "mod") else file.with_suffix("")
    names = MOD.findall(code_of(file))
    return {name: flat if (flat := folder / f"{name}.rs").exists() else folder / name / "mod.rs" for name in names}


def modules(*chain: Path) -> Iterator[tuple[Path, ...]]:
    """A module and all below it, each as the chain of files that leads to it from the crate's root."""
    yield chain
    for child in children_of(chain[-1]).values():
        yield from modules(*chain, child)


def resolve(module: tuple[Path, ...], path: list[str]) -> tuple[Path, list[str]]:
    """The file that a path leads to, and the rest of the path. The rest is empty if the path names a module."""
    file = module[-1]
    if not path:
        return file, []
    head, *rest = path
    if head in ("crate", "super", "self"):
        return resolve({"crate": module[:1], "super": module[:-1], "self": module}[head], rest)
    child = children_of(file).get(head)
    imported = next((use.path for use in uses_of(file) if use.name == head != "*"), None)
    # A function may share the name of a module, but only the module has more of the path after it.
    if child and (rest or not imported):
        return resolve((*module, child), rest)
    if imported and (child or imported[0] != head):
        return resolve(module, imported + rest)
    return file, path


def files_used(module: tuple[Path, ...]) -> set[Path]:
    """The other files that define what a module uses. To declare a module or re-export a name is not to use it."""
    file = module[-1]
    inline = INLINE_PATH.findall(MOD.sub("", USE.sub("", code_of(file))))
    paths = [use.path for use in uses_of(file) if not use.is_public] + [path.split("::") for path in set(inline)]
    return {home for home, item in (resolve(module, path) for path in paths) if item} - {file}


def import_graph(root: Path, folder: Path) -> dict[Path, list[Path]]:
    """For each file in a folder of the crate that starts at `root`, the files in that folder that it uses."""
    inside = {module[-1]: module for module in modules(root) if module[-1].is_relative_to(folder)}
    return {file: sorted(files_used(module) & inside.keys()) for file, module in inside.items()}
