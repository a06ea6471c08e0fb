#!/usr/bin/env python3
"""Writes the C++ file that holds the kernels' headers: embed.py OUTPUT ROOT HEADER..."""

import sys
from pathlib import Path


def main(output: Path, root: Path, headers: list[Path]) -> None:
    entries = []
    for header in headers:
        name = header.resolve().relative_to(root.resolve()).as_posix().removeprefix("include/")
        entries.append(f'{{"{name}", R"embedded({header.read_text(encoding="utf-8")})embedded"}},\n')
    output.write_text(
        '#include "cuda/compiler.h"\n'
        "std::span<const spectral::cuda::EmbeddedHeader> spectral::cuda::embedded_headers() {\n"
        f"static const EmbeddedHeader headers[] = {{\n{''.join(entries)}}};\n"
        "return headers;\n}\n",
        encoding="utf-8",
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), [Path(name) for name in sys.argv[3:]])
