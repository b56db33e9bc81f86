# What is installed. The build folder has the same layout, and no file holds the prefix, so that an
# installation can be moved.

configure_file(hookline-site ${PROJECT_BINARY_DIR}/bin/hookline-site COPYONLY)
configure_file(describe_mpi.c ${PROJECT_BINARY_DIR}/share/hookline/describe_mpi.c COPYONLY)
configure_file(hookline.pc.in ${PROJECT_BINARY_DIR}/lib/pkgconfig/hookline.pc @ONLY)
configure_file(modulefile.in ${PROJECT_BINARY_DIR}/share/modulefiles/hookline/${PROJECT_VERSION} @ONLY)
file(COPY hookline-probe.1 hookline-site.1 DESTINATION ${PROJECT_BINARY_DIR}/share/man/man1)

if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  set(first_page ${PROJECT_BINARY_DIR}/share/man/man1/hookline.1)
  add_custom_command(OUTPUT ${first_page} DEPENDS hookline_command VERBATIM
                     COMMAND hookline_command --write-manuals ${PROJECT_BINARY_DIR}/share)
  add_custom_target(hookline_manuals ALL DEPENDS ${first_page})
endif()

# Users get the public headers, and none of the settings of Hookline's own source.
set_target_properties(hookline hookline_command PROPERTIES
  INTERFACE_COMPILE_DEFINITIONS ""
  INTERFACE_LINK_LIBRARIES ""
  INTERFACE_INCLUDE_DIRECTORIES "$<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>")
set_target_properties(hookline_command PROPERTIES
  EXPORT_NAME command INSTALL_RPATH $ORIGIN/../lib INSTALL_RPATH_USE_LINK_PATH ON)
add_library(Hookline::hookline ALIAS hookline)
add_executable(Hookline::command ALIAS hookline_command)

if(NOT HOOKLINE_IS_TOP_LEVEL)
  include(${PROJECT_SOURCE_DIR}/cmake/HooklineFortran.cmake)
  hookline_add_fortran_modules(hookline ${PROJECT_SOURCE_DIR}/fortran)
  add_dependencies(hookline hookline_command) # a linked program starts it as its keeper
endif()

option(HOOKLINE_INSTALL "Install Hookline, also as a part of another project" ON)
if(NOT HOOKLINE_INSTALL)
  return()
endif()

install(TARGETS hookline hookline_command EXPORT HooklineTargets
        RUNTIME DESTINATION bin LIBRARY DESTINATION lib INCLUDES DESTINATION include)
install(TARGETS hookline-preload LIBRARY DESTINATION lib)
install(PROGRAMS hookline-site ${PROJECT_SOURCE_DIR}/probes/hookline-probe DESTINATION bin)
install(DIRECTORY ${PROJECT_BINARY_DIR}/include ${PROJECT_BINARY_DIR}/share DESTINATION .)
install(FILES ${PROJECT_BINARY_DIR}/lib/pkgconfig/hookline.pc DESTINATION lib/pkgconfig)
install(FILES ${PROJECT_SOURCE_DIR}/README.md DESTINATION share/doc/hookline)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION share/doc/hookline)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(HooklineConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT HooklineTargets NAMESPACE Hookline:: DESTINATION lib/cmake/Hookline)
install(FILES ${PROJECT_SOURCE_DIR}/cmake/HooklineConfig.cmake
              ${PROJECT_SOURCE_DIR}/cmake/HooklineFortran.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/HooklineConfigVersion.cmake
        DESTINATION lib/cmake/Hookline)

if(HOOKLINE_IS_TOP_LEVEL)
  include(debian/Package.cmake)
endif()
