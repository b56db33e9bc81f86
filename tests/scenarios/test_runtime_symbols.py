"""Linking libhookline.so brings in nothing but glibc, and stands in only for Dr.Hook."""

import re

import pytest

import drhook
from answers import succeed
from harness import BUILD

LIBRARY = BUILD / "lib" / "libhookline.so"
GLIBC = r"(libc|libdl|libpthread|librt)\.so\.\d|ld-linux.*"
INTERPOSED = {"sigaction", "signal", "sysv_signal", "__sysv_signal", "sigaltstack", "sigprocmask",
              "pthread_sigmask", "pthread_create", "thrd_create", "_exit", "_Exit", "quick_exit",
              "sigset", "bsd_signal", "mlockall", "write", "dlclose",
              "__cyg_profile_func_enter", "__cyg_profile_func_exit"}


def symbols(which):
    return {line.split()[-1].split("@")[0]
            for line in succeed("nm", "--dynamic", which, LIBRARY).stdout.splitlines()}


@pytest.mark.parametrize("name", ["libhookline.so", "libhookline-preload.so"])
def test_only_glibc_is_needed(name):
    listing = succeed("readelf", "-d", BUILD / "lib" / name).stdout
    needed = re.findall(r"\(NEEDED\).*\[(.*)\]", listing)
    assert needed
    assert [each for each in needed if not re.fullmatch(rf"{GLIBC}|libhookline\.so.*", each)] == []


def test_only_its_own_names_its_interposers_and_drhooks_are_exported():
    exported = symbols("--defined-only")
    assert {"hookline_begin", "hookline_end", "hookline_begin_", "hookline_end_"} <= exported
    others = {name for name in exported if not name.startswith("hookline_")}
    assert others == INTERPOSED | drhook.SYMBOLS


def test_no_mpi_openmp_or_allocator_name_is_exported_or_used():
    foreign = (r"(?i)p?mpi_.*|gomp_.*|ompt?_.*|_*kmpc?_.*|_Z(n[wa]|d[la]).*|"
               r"(m|c|re|v|pv|aligned_)alloc|free|(posix_)?memalign")
    names = symbols("--defined-only") | symbols("--undefined-only")
    assert [name for name in names if re.fullmatch(foreign, name)] == []
