/* Fortran names as module::routine, from the symbols of several compilers. */
#ifndef HOOKLINE_SYMBOLS_FORTRAN_NAME_H
#define HOOKLINE_SYMBOLS_FORTRAN_NAME_H

/* What is known about a symbol's origin. It settles names that C could have produced as well. */
enum fortran_hint { FORTRAN_UNKNOWN, FORTRAN_GNU, FORTRAN_OTHER };

/* NULL unless `symbol` is recognised as Fortran. The caller frees the result. */
char *fortran_name_demangle(const char *symbol, enum fortran_hint hint);

#endif
