set(fixtures ${CMAKE_CURRENT_BINARY_DIR}/fixtures)
set(sources ${CMAKE_CURRENT_SOURCE_DIR}/fixtures)
add_custom_target(symbols_fixtures ALL)

# Runs the COMMANDs in a folder of their own. They must leave a file called `program` there.
function(symbols_fixture name)
  file(MAKE_DIRECTORY ${fixtures}/${name})
  add_custom_command(OUTPUT ${fixtures}/${name}/program ${ARGN}
                     WORKING_DIRECTORY ${fixtures}/${name} VERBATIM)
  target_sources(symbols_fixtures PRIVATE ${fixtures}/${name}/program)
endfunction()

# A relative path to the source makes the compilation folder matter.
function(symbols_compile name compiler source)
  file(REAL_PATH ${CMAKE_CURRENT_BINARY_DIR} real_build)
  file(RELATIVE_PATH relative ${real_build}/fixtures/${name} ${sources}/${source})
  symbols_fixture(${name}
    COMMAND ${compiler} -O2 -fopenmp -Wl,--build-id ${ARGN} ${relative} -o program
    DEPENDS ${sources}/${source} ${sources}/kernel.h)
endfunction()

# Moves the debug information of another fixture to program.dbg.
function(symbols_split name whole)
  symbols_fixture(${name}
    COMMAND ${CMAKE_OBJCOPY} --only-keep-debug --compress-debug-sections ../${whole}/program
            program.dbg
    COMMAND ${CMAKE_OBJCOPY} --strip-all --add-gnu-debuglink=program.dbg ../${whole}/program program
    DEPENDS ${fixtures}/${whole}/program)
endfunction()

# Runs one test program on one more way to compile its source, if that compiler is installed.
function(symbols_variant test source compiler variant)
  find_program(HOOKLINE_FIXTURE_${compiler} ${compiler})
  set(name ${compiler}-${variant})
  string(REPLACE + x name ${name})
  add_test(NAME symbols.${test}.${name} COMMAND symbols_${test} ${name})
  if(HOOKLINE_FIXTURE_${compiler})
    symbols_compile(${name} ${HOOKLINE_FIXTURE_${compiler}} ${source} ${ARGN})
  else()
    set_tests_properties(symbols.${test}.${name} PROPERTIES DISABLED ON)
  endif()
endfunction()

add_library(symbols_fixture STATIC fixture.c)
hookline_tool_code(symbols_fixture)
target_link_libraries(symbols_fixture
  PUBLIC hookline_symbols external::cmocka external::dw external::elf)
target_compile_definitions(symbols_fixture PUBLIC FIXTURES="${fixtures}" SOURCES="${sources}")
add_dependencies(symbols_fixture symbols_fixtures)

add_executable(symbols_measure measure.c)
hookline_tool_code(symbols_measure)
target_link_libraries(symbols_measure PRIVATE symbols_fixture)

add_custom_target(symbols_tests)
foreach(test c cxx fortran demangling files without_dwarf)
  add_executable(symbols_${test} test_${test}.c)
  hookline_tool_code(symbols_${test})
  target_link_libraries(symbols_${test} PRIVATE symbols_fixture)
  add_dependencies(symbols_tests symbols_${test})
endforeach()
foreach(test demangling files without_dwarf)
  add_test(NAME symbols.${test} COMMAND symbols_${test})
endforeach()

foreach(compiler gcc clang)
  symbols_variant(c plain.c ${compiler} dwarf4 -gdwarf-4)
  symbols_variant(c plain.c ${compiler} dwarf5 -gdwarf-5)
endforeach()
symbols_variant(c plain.c gcc lto -g -flto=2 -flto-partition=max)
foreach(compiler g++ clang++)
  symbols_variant(cxx classes.cpp ${compiler} dwarf4 -gdwarf-4)
  symbols_variant(cxx classes.cpp ${compiler} dwarf5 -gdwarf-5)
  symbols_variant(cxx classes.cpp ${compiler} split -g -gsplit-dwarf)
endforeach()
symbols_variant(cxx classes.cpp g++ lto -g -flto=2 -flto-partition=max)
symbols_variant(fortran solver.f90 gfortran dwarf4 -gdwarf-4)
symbols_variant(fortran solver.f90 gfortran dwarf5 -gdwarf-5)
symbols_variant(fortran solver.f90 gfortran lto -g -flto=2 -rdynamic)

symbols_compile(whole ${CMAKE_C_COMPILER} plain.c -g)
symbols_compile(whole-no-id ${CMAKE_C_COMPILER} plain.c -g -Wl,--build-id=none)
symbols_compile(names-only ${CMAKE_C_COMPILER} plain.c -U_FORTIFY_SOURCE)
symbols_compile(stripped ${CMAKE_C_COMPILER} plain.c -s)
symbols_compile(dropped ${CMAKE_C_COMPILER} dropped.c -g -ffunction-sections -Wl,--gc-sections)
symbols_compile(assembly ${CMAKE_C_COMPILER} assembly.S -shared)
symbols_compile(assembly-stripped ${CMAKE_C_COMPILER} assembly.S -shared -s)
symbols_split(split whole)
symbols_split(split-no-id whole-no-id)
if(HOOKLINE_FIXTURE_gfortran)
  symbols_compile(gfortran-names-only ${HOOKLINE_FIXTURE_gfortran} solver.f90)
endif()

find_program(HOOKLINE_DWZ dwz)
if(HOOKLINE_DWZ AND HOOKLINE_FIXTURE_g++)
  symbols_fixture(gxx-dwz
    COMMAND ${CMAKE_COMMAND} -E copy ../gxx-dwarf4/program program
    COMMAND ${CMAKE_COMMAND} -E copy program twin
    COMMAND ${HOOKLINE_DWZ} -m shared.debug program twin
    DEPENDS ${fixtures}/gxx-dwarf4/program)
  add_test(NAME symbols.cxx.gxx-dwz COMMAND symbols_cxx gxx-dwz)
endif()
