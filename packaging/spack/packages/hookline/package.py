# Spack's names exist only inside Spack.
# mypy: ignore-errors

import pathlib

from spack.package import CMakePackage, depends_on, requires, variant, version


class Hookline(CMakePackage):
    """Profiler and flight recorder for Fortran, C and C++ programs that use MPI and OpenMP."""

    # The checkout that holds this recipe.
    git = pathlib.Path(__file__).resolve().parents[4].as_uri()

    version("main", branch="main")

    variant("capstone", default=True, description="Disassemble")
    variant("libpfm", default=True, description="Know the processor's own names for counters")
    variant("ncurses", default=True, description="Give hookline top a live screen")
    variant("otf2", default=True, description="Export traces as OTF2")

    requires("platform=linux")

    depends_on("c", type="build")
    depends_on("fortran", type="build")
    depends_on("cmake@3.20:", type="build")
    depends_on("elfutils")
    depends_on("jansson")
    depends_on("sqlite")
    depends_on("zlib-api")
    depends_on("zstd")
    depends_on("capstone", when="+capstone")
    depends_on("libpfm4", when="+libpfm")
    depends_on("ncurses", when="+ncurses")
    depends_on("otf2@3", when="+otf2")

    def cmake_args(self):
        return [self.define_from_variant(f"HOOKLINE_{name.upper()}", name)
                for name in ("capstone", "libpfm", "ncurses", "otf2")]
