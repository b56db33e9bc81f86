/* The page as one file: the template from web/, with a run's data packed into it. */
#ifndef HOOKLINE_HTML_DOCUMENT_H
#define HOOKLINE_HTML_DOCUMENT_H

#include <jansson.h>
#include <stdio.h>

/* Failure shows in ferror. */
void html_write_document(FILE *out, const json_t *data);

/* The page of several runs. `kind` is the name of a command, and `document` is its JSON. */
void html_write_comparison(FILE *out, const char *kind, const json_t *document);

#endif
