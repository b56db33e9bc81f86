# Run by CPack: gives the staged files the form and the places that Debian expects.

set(usr "${CPACK_TEMPORARY_DIRECTORY}/usr")
file(GLOB pages "${usr}/share/man/man1/*.1")
execute_process(COMMAND gzip -9n ${pages} COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND strip --remove-section=.comment "${usr}/bin/hookline" COMMAND_ERROR_IS_FATAL ANY)
file(RENAME "${usr}/share/zsh/site-functions" "${usr}/share/zsh/vendor-completions")
file(REMOVE_RECURSE "${usr}/share/modulefiles")
configure_file("${CMAKE_CURRENT_LIST_DIR}/lintian-overrides" "${usr}/share/lintian/overrides/hookline"
               COPYONLY NO_SOURCE_PERMISSIONS)
execute_process(COMMAND chmod -R u=rwX,go=rX "${usr}" COMMAND_ERROR_IS_FATAL ANY)
