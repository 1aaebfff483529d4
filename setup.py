"""Build the compiled core: each Cython file once, and the vector kernels once for each instruction set."""

import os
import shutil
import sys
import sysconfig
from pathlib import Path

import numpy as np
from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

if sysconfig.get_config_var("Py_GIL_DISABLED"):
    raise SystemExit("dbcfast does not build for free-threaded Python. Use a standard build.")

CORE = Path("dbcfast/_core")
WINDOWS = sys.platform == "win32"
X86 = sysconfig.get_platform().endswith(("x86_64", "amd64"))
LEVEL_FLAGS = {
    "kernels_avx2": ["-mavx2", "-mfma"],
    "kernels_avx512": ["-mavx512f", "-mavx512dq", "-mavx512bw", "-mfma"],
}
# The kernels fuse multiply-adds themselves. Left to the compiler, a cell's rounding would depend on its tile.
FLAGS = ["-std=c++17", "-O3", "-ffp-contract=off", "-fno-math-errno"]
# Cython's variables live as long as their function, so to check their scopes would only take time.
CHECKS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-fno-sanitize-address-use-after-scope"]
SANITIZERS = CHECKS if os.getenv("DBCFAST_SANITIZE") else []


def extension(source: Path) -> Extension:
    flags = FLAGS + LEVEL_FLAGS.get(source.stem, [])
    macros = [("Py_LIMITED_API", "0x030E0000"), ("NPY_NO_DEPRECATED_API", "NPY_1_7_API_VERSION")]
    if source.stem.startswith("kernels_"):
        # Constant arguments shape the tiles, and only inlining turns them into registers.
        macros.append(("CYTHON_INLINE", "inline __attribute__((always_inline))"))
    if WINDOWS:
        flags = ["/std:c++17"] + [f"/clang:{flag}" for flag in flags[1:]]
    else:
        # GCC 12 takes its own AVX-512 headers for uses of uninitialised values.
        flags += ["-fvisibility=hidden", "-Wno-uninitialized"]
        flags += [*SANITIZERS, "-O1", "-g1", "-fno-wrapv"] if SANITIZERS else ["-g0"]
    return Extension(
        f"dbcfast._core.{source.stem}",
        [source.as_posix()],
        depends=[(CORE / "lanes.h").as_posix()],
        include_dirs=[str(CORE), np.get_include()],
        define_macros=macros,
        extra_compile_args=flags,
        extra_link_args=SANITIZERS,
        language="c++",
        py_limited_api=True,
    )


def find_clang_cl(msvc: Path) -> str:
    """Visual Studio keeps it in VC/Tools/Llvm, beside its own compiler. That is on the path only in its prompts."""
    folders = [str(parent / "Llvm" / "x64" / "bin") for parent in msvc.parents if parent.name == "Tools"]
    found = shutil.which("clang-cl") or shutil.which("clang-cl", path=os.pathsep.join(folders))
    if found is None:
        raise SystemExit("dbcfast needs clang-cl. Add 'C++ Clang tools for Windows' in the Visual Studio Installer.")
    return found


class BuildCore(build_ext):
    def build_extensions(self) -> None:
        self.parallel = os.cpu_count()
        if WINDOWS:
            # MSVC has no vector extensions. clang-cl takes its options and links with its libraries.
            self.compiler.initialize()
            self.compiler.cc = os.getenv("CC") or find_clang_cl(Path(self.compiler.cc))
        super().build_extensions()


setup(
    ext_modules=cythonize(
        [extension(source) for source in sorted(CORE.glob("*.pyx")) if X86 or source.stem not in LEVEL_FLAGS],
        build_dir="build",
        compiler_directives={
            "language_level": 3,
            "boundscheck": False,
            "wraparound": False,
            "initializedcheck": False,
            "cdivision": True,
            "auto_pickle": False,
        },
    ),
    cmdclass={"build_ext": BuildCore},
    options={"bdist_wheel": {"py_limited_api": "cp314"}},
)
