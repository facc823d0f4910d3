"""Prints the declarations of C headers, one a line, without their comments."""

import re
import sys
from pathlib import Path


def declarations(header: str) -> list[str]:
    code = re.sub(r"//.*", "", header).replace("\\\n", " ")
    macros = re.findall(r"^#define .*", code, flags=re.MULTILINE)
    code = re.sub(r'^(#.*|extern "C" \{|\} *)$', "", code, flags=re.MULTILINE)
    # Each value of an enum has a line of its own, so that a diff shows only the one that changed.
    values = re.findall(r"^ *(BACKCAST_\w+ = -?\d+),", code, flags=re.MULTILINE)
    code = re.sub(r"^ *BACKCAST_\w+ = -?\d+,", "", code, flags=re.MULTILINE)
    statements = re.findall(r"[^;{]+(?:\{[^}]*\}[^;]*)?;", code)
    return [" ".join(text.split()) for text in macros + values + statements]


for path in sys.argv[1:]:
    print("\n".join(sorted(set(declarations(Path(path).read_text())))))
