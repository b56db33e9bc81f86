/* C++ names: qualified and with template arguments, but with no parameter list or return type. */
#ifndef HOOKLINE_SYMBOLS_CXX_NAME_H
#define HOOKLINE_SYMBOLS_CXX_NAME_H

/* NULL unless `symbol` is a mangled C++ name. The caller frees the result. */
char *cxx_name_demangle(const char *symbol);

/* The same from what another tool has demangled. NULL unless it has a parameter list. */
char *cxx_name_of_signature(const char *signature);

/* The same for the name in a std::type_info. */
char *cxx_name_demangle_type(const char *name);

/* Turns a<int>::f<b<char> > into a<>::f<>. The caller frees the result. */
char *cxx_name_without_arguments(const char *name);

/* Rewrites the types in a name from GCC's debug information as the demangler spells them. */
void cxx_name_respell(char *name);

#endif
