# Not part of `make`: the tests and `make bench` ask for it.
add_library(model_solver SHARED model_solver.c)
target_compile_options(model_solver PRIVATE -O0 -g)
set_target_properties(model_solver PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(generate_run body.c generate_run.c model.c mpi_streams.c rank_streams.c)
hookline_tool_code(generate_run)
target_link_libraries(generate_run PRIVATE hookline_keeper model_solver ${CMAKE_DL_LIBS})

add_executable(read_records read_records.c)
hookline_tool_code(read_records)
target_link_libraries(read_records PRIVATE hookline_store)

add_custom_target(scale_tools DEPENDS generate_run read_records)
if(NOT HOOKLINE_TESTS)
  set_target_properties(model_solver generate_run read_records PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
