"""Nothing that Hookline calls is missing from glibc 2.28."""

import re

import pytest

from answers import succeed
from harness import BUILD

OLDEST = (2, 28)
# glibc 2.28 has these too, and gave them a new version later. Most then moved out of libdl,
# libpthread or librt, so whatever calls one must link that library.
VERSIONED_AGAIN = set("""
    __libc_start_main fstat fstatat lstat stat exp exp2 fmod log log2 log10 pow
    dladdr dladdr1 dlclose dlerror dlinfo dlopen dlsym dlvsym
    pthread_attr_getstack pthread_attr_getstacksize pthread_attr_setstacksize pthread_create
    pthread_detach pthread_getattr_np pthread_join pthread_key_create pthread_mutex_trylock
    pthread_once pthread_rwlock_tryrdlock pthread_rwlock_trywrlock pthread_setspecific
    pthread_sigmask pthread_condattr_setclock timer_create timer_settime""".split())


def too_new(binary):
    listing = succeed("nm", "--dynamic", "--undefined-only", binary).stdout
    imports = re.findall(r"(\w+)@+GLIBC_([\d.]+)", listing)
    assert imports
    # Newer headers rename the likes of strtol by themselves.
    return [name for name, version in imports
            if tuple(map(int, version.split("."))) > OLDEST and name not in VERSIONED_AGAIN
            and not name.startswith("__isoc23_")]


@pytest.mark.unsanitized
@pytest.mark.parametrize("path", ["bin/hookline", "lib/libhookline.so",
                                  "lib/libhookline-preload.so"])
def test_no_import_is_newer(path):
    assert too_new(BUILD / path) == []
