"""Programs with another allocator, or built with a sanitizer."""

import ctypes.util

import pytest

import harness
from unharmed import ALSO_LINKED, FAST, FLAGS, assert_holds_work, assert_unharmed

pytestmark = pytest.mark.runtime


@pytest.fixture(params=["jemalloc", "tcmalloc_minimal"])
def allocator(request):
    return ctypes.util.find_library(request.param) or pytest.skip(f"no lib{request.param}")


def test_linked_allocator(build, allocator):
    assert_unharmed(build("awkward/work.c", *FLAGS, f"-l:{allocator}"))
    assert_holds_work(seconds=0.16)


@pytest.mark.unsanitized
def test_preloaded_allocator(build, allocator):
    script = 'grep -c -m1 "$LIBRARY" /proc/self/maps && exec "$0"'
    assert_unharmed("sh", "-c", script, build("awkward/work.c", *FLAGS),
                    env={"LD_PRELOAD": allocator, "LIBRARY": allocator})
    assert_holds_work(seconds=0.16)


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("sanitizer", ["address", "thread", "undefined"])
def test_sanitizer(build, compiler, sanitizer):
    program = build("awkward/work.c", *FLAGS, f"-fsanitize={sanitizer}", compiler=compiler)
    # Older sanitizers crash at random where addresses are randomised widely.
    fixed = ("setarch", "-R") if harness.run("setarch", "-R", "true").returncode == 0 else ()
    assert_unharmed(program, prefix=fixed)
    assert_holds_work(seconds=0.16)


def test_linked_program_with_a_sanitizer(build):
    assert_unharmed(build("awkward/work.c", *FLAGS, "-fsanitize=address", *ALSO_LINKED))
    assert_holds_work(seconds=0.16)


def test_sanitizer_keeps_its_options_and_finds_its_bug(build):
    program = build("awkward/work.c", *FLAGS, "-fsanitize=address", compiler="gcc")
    result = harness.record(*FAST, program, "overrun", status=42,
                            env={"ASAN_OPTIONS": "exitcode=42:symbolize=0"})
    assert "heap-buffer-overflow" in result.stderr
    assert_holds_work()
