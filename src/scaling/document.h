/* A series' results as one object, which docs/scaling.md describes. Every format is made from it.
 */
#ifndef HOOKLINE_SCALING_DOCUMENT_H
#define HOOKLINE_SCALING_DOCUMENT_H

#include "scaling/series.h"

/* After series_find_sizes. */
json_t *scaling_document(const struct series *series);

/* text.c */
void scaling_print_text(FILE *out, const json_t *document);
void scaling_print_csv(FILE *out, const json_t *document);

#endif
