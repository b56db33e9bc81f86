/* The program units of a file, and which statements belong to each. */
#ifndef HOOKLINE_INSTRUMENT_STRUCTURE_H
#define HOOKLINE_INSTRUMENT_STRUCTURE_H

#include "instrument/expansions.h"
#include "instrument/syntax.h"

enum unit_kind { UNIT_MODULE, UNIT_PROGRAM, UNIT_PROCEDURE, UNIT_INTERFACE, UNIT_TYPE };
enum { NO_UNIT = -1 };

struct step {
    const struct statement *statement;
    enum statement_kind kind;
    bool is_header;
    bool may_define_function; /* or it is an assignment to an array that is declared elsewhere */
};

struct unit {
    enum unit_kind kind;
    long host;
    char *name;      /* as in reports: module::routine */
    char *bare_name; /* points into `name` */
    /* From its header to its END, without the units and types inside it. */
    ARRAY(struct step) steps;
    size_t first_action; /* the step that ends the declarations */
    size_t body_end;     /* the step CONTAINS, or else END */
    bool is_interface_body, is_pure, is_device;
    const char *doubt;    /* why it is unsafe to add hooks, or NULL */
    size_t overlong_line; /* the first of its statements' */

    size_t open_blocks; /* these are the parser's */
    bool has_include, has_implicit_none;
};

struct structure {
    struct scan scan; /* its `problem` also tells of a structure that makes no sense */
    ARRAY(struct unit) units;
    expansion_list expansions;
};

/* The module of this file that a USE statement names, or NULL. */
const struct unit *structure_used_module(const struct structure *structure, const char *text);

void structure_read(struct structure *structure, const struct source *source);
void structure_free(struct structure *structure);

#endif
