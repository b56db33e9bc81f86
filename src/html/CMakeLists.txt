file(GLOB web_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/web/*.* ${PROJECT_SOURCE_DIR}/web/views/*)
set(template ${CMAKE_CURRENT_BINARY_DIR}/page.html)
add_custom_command(OUTPUT ${template}
  COMMAND ${CMAKE_COMMAND} -DWEB=${PROJECT_SOURCE_DIR}/web -DOUTPUT=${template}
          -P ${PROJECT_SOURCE_DIR}/cmake/JoinPage.cmake
  DEPENDS ${web_files} ${PROJECT_SOURCE_DIR}/cmake/JoinPage.cmake VERBATIM)
set_source_files_properties(document.c PROPERTIES OBJECT_DEPENDS ${template}
                                                  COMPILE_DEFINITIONS PAGE_TEMPLATE="${template}")

add_library(hookline_html STATIC
  columns.c
  costs.c
  document.c
  event_folding.c
  listing.c
  matrix.c
  overview.c
  program.c
  timeline.c
  writers.c
  ${template})
hookline_tool_code(hookline_html)
target_link_libraries(hookline_html PUBLIC hookline_views external::zlib)
