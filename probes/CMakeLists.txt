# The build folder has the layout of an installation, since hookline-probe finds the scripts by it.
foreach(script calls.bt leaks.bt regions.bt pmpi-calls.bt pmpi-leaks.bt)
  configure_file(${script} ${PROJECT_BINARY_DIR}/share/hookline/${script} COPYONLY)
endforeach()
configure_file(hookline-probe ${PROJECT_BINARY_DIR}/bin/hookline-probe COPYONLY)
