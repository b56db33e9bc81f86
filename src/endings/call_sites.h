/* Regions that are named after their call site get their routine's name. */
#ifndef HOOKLINE_ENDINGS_CALL_SITES_H
#define HOOKLINE_ENDINGS_CALL_SITES_H

#include "store/image.h"
#include "symbols/shelf.h"

/* Rewrites the names in the image. Without debug information, an inlined routine would get its
 * caller's name; so there the file and line stay, and PROCESS_SITES_UNNAMED is set. */
void call_sites_name(struct image *image, struct symbol_shelf *shelf);

#endif
