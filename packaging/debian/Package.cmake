# The settings of `make package`.

set(HOOKLINE_MAINTAINER "The Hookline project" CACHE STRING "The package's maintainer: NAME <ADDRESS>")

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME hookline)
set(CPACK_PACKAGE_CONTACT "${HOOKLINE_MAINTAINER}")
set(CPACK_PACKAGE_DESCRIPTION "\
Says where the time and memory of a Fortran, C or C++ job went, who waited
for whom and, if it failed, why and on which line. It needs no rebuild and
no root, and one installation serves Open MPI and MPICH.")
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/Recommends.cmake)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/Policy.cmake)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bpftrace, gdb, libc6-dbg")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_LIST_DIR}/triggers)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
