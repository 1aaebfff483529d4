"""Build setup.py's extensions for another system, with Zig's Clang. Run it in the source folder.

python .ci/cross_build.py TARGET SUFFIX PYTHON_INCLUDE NUMPY_INCLUDE OUT [LINKER_ARGUMENT ...]
"""

import runpy
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

target, suffix, python_include, numpy_include, out, *link = sys.argv[1:]
with mock.patch("setuptools.setup") as setup:
    level_flags = runpy.run_path("setup.py")["LEVEL_FLAGS"]


def build(extension):
    name = extension.name.rpartition(".")[2]
    if name in level_flags and not target.startswith("x86_64"):
        return
    macros = [f"-D{macro}={value}" for macro, value in extension.define_macros]
    includes = [f"-I{folder}" for folder in (python_include, numpy_include, "dbcfast/_core")]
    # Zig chooses instruction sets by the name of a CPU.
    cpu = {"kernels_avx2": "x86_64_v3", "kernels_avx512": "x86_64_v4"}.get(name, "baseline")
    compiler = [sys.executable, "-m", "ziglang", "c++", "-target", target, f"-mcpu={cpu}", "-shared", "-w"]
    files = [*extension.sources, *link, "-o", str(Path(out) / f"{name}{suffix}")]
    subprocess.run([*compiler, *extension.extra_compile_args, *macros, *includes, *files], check=True)


Path(out).mkdir(parents=True, exist_ok=True)
with ThreadPoolExecutor(2) as pool:
    list(pool.map(build, setup.call_args.kwargs["ext_modules"]))
