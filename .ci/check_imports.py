#!/usr/bin/env python3
"""Fails if a module of the library imports what ARCHITECTURE.md does not allow it, or an outer crate another."""
import re
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path

SOURCE = Path("crates/backcast/src")


def allowed_imports() -> dict[str, set[str]]:
    table = Path("ARCHITECTURE.md").read_text().split("| Module |")[1].split("\n\n")[0]
    rows = re.findall(r"^\| `(\w+)` \|[^|]*\|([^|]*)\|$", table, re.MULTILINE)
    return {module: {module, *re.findall(r"`(\w+)`", imports)} for module, imports in rows}


def homes() -> dict[str, str]:
    """The module of each name that the crate's root re-exports."""
    exports = re.findall(r"pub use (\w+)::([^;]+);", (SOURCE / "lib.rs").read_text())
    return {name: module for module, names in exports for name in re.findall(r"\w+", names)}


def imports_of(file: Path) -> set[str]:
    """The modules that paths from the crate's root lead into, outside comments and unit tests."""
    code = re.sub(r"//.*", "", file.read_text().split("#[cfg(test)]")[0])
    depth = len(file.relative_to(SOURCE).parts) - (file.name == "mod.rs")
    paths = re.findall(rf"(?:crate::|(?<!::)(?:super::){{{depth}}})(\w+|\*|\{{[^;]*)", code)
    names = {name for path in paths for name in re.findall(r"(?<![:\w])(\w+|\*)", path)}
    return {homes().get(name, name) for name in names}


def module_faults() -> Iterator[str]:
    allowed = allowed_imports()
    for file in sorted(SOURCE.rglob("*.rs")):
        module = file.relative_to(SOURCE).parts[0].removesuffix(".rs")
        if module == "lib":
            continue
        if module not in allowed:
            yield f"{file}: ARCHITECTURE.md does not list the module {module}"
            continue
        for name in sorted(imports_of(file) - allowed[module]):
            yield f"{file}: {module} may not import crate::{name}"


def crate_faults() -> Iterator[str]:
    for manifest in sorted(Path("crates").glob("*/Cargo.toml")):
        for name in tomllib.loads(manifest.read_text()).get("dependencies", {}):
            if "backcast" in name and name != "backcast":
                yield f"{manifest}: it may not depend on {name}"


if __name__ == "__main__":
    faults = [*module_faults(), *crate_faults()]
    sys.exit("\n".join(faults) if faults else 0)
