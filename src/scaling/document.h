/* A study's results as one object, which docs/scaling.md describes. Every format is made from it.
 */
#ifndef HOOKLINE_SCALING_DOCUMENT_H
#define HOOKLINE_SCALING_DOCUMENT_H

#include "scaling/study.h"

/* After study_find_sizes. */
json_t *scaling_document(const struct study *study);

/* text.c */
void scaling_print_text(FILE *out, const json_t *document);
void scaling_print_csv(FILE *out, const json_t *document);

#endif
