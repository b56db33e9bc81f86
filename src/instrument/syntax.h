/* What one statement is, from its text without blanks. Fortran reserves no word, so an assignment
 * is ruled out before any keyword is believed. */
#ifndef HOOKLINE_INSTRUMENT_SYNTAX_H
#define HOOKLINE_INSTRUMENT_SYNTAX_H

#include <stdbool.h>
#include <stddef.h>

enum statement_kind {
    KIND_UNKNOWN, /* such as a macro */
    KIND_PREPROCESSOR,
    KIND_HINT, /* a directive about the statement after it */
    KIND_INCLUDE,
    KIND_ANYWHERE, /* allowed among both declarations and actions */
    KIND_DECLARATION,
    KIND_TYPE,
    KIND_END_TYPE,
    KIND_INTERFACE,
    KIND_END_INTERFACE,
    KIND_ENTRY,
    KIND_CONTAINS,
    KIND_END,
    /* The rest are executable. */
    KIND_ACTION,
    KIND_ASSIGNMENT,
    KIND_DO,
    KIND_BLOCK,
    KIND_END_BLOCK,
    KIND_CHOICE, /* IF THEN or SELECT */
    KIND_CASE,   /* ELSE too */
    KIND_END_CHOICE,
    KIND_JUMP,
    KIND_STOP,
    KIND_RETURN,
};

struct header {
    const char *name;
    size_t name_length;
    bool is_pure, is_device;
};

enum statement_kind syntax_kind(const char *text);

/* The statement that a logical IF guards, or else `text` itself. */
const char *syntax_action(const char *text);

/* Of a SUBROUTINE or FUNCTION statement. Ask only where one may stand: REAL FUNCTIONS(N) is also
 * a declaration. */
bool syntax_header(const char *text, struct header *header);

/* Whether an assignment could also be the definition of a statement function. */
bool syntax_may_define_function(const char *text);

enum declared { NOT_DECLARED, DECLARED_SCALAR, DECLARED_ARRAY };
enum declared syntax_declares(const char *declaration, const char *name, size_t length);

/* What follows `word`, or NULL if the text does not begin with it. */
const char *syntax_after(const char *text, const char *word);

/* The same for the first that fits of a list of words with blanks between them. */
const char *syntax_after_any(const char *text, const char *words);

size_t syntax_name_length(const char *text);

/* The first of the characters outside parentheses, or else the end of the text or of its group. */
const char *syntax_find(const char *text, const char *characters);

#endif
