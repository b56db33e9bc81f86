/* Machine code to instructions, by Capstone. */
#ifndef HOOKLINE_VIEWS_DISASSEMBLER_H
#define HOOKLINE_VIEWS_DISASSEMBLER_H

#include "profile/listing.h"

/* NULL, or why nothing can be disassembled, as a sentence. */
const char *disassembler_obstacle(void);

/* Appends objects with `offset` and `instruction`, which cover all of the code. */
void disassembler_decode(const struct kept_code *code, json_t *instructions);

#endif
