/* Kept machine code, as instructions that know their source lines and the profile's locations. */
#ifndef HOOKLINE_VIEWS_INSTRUCTIONS_H
#define HOOKLINE_VIEWS_INSTRUCTIONS_H

#include "profile/addresses.h"
#include "profile/listing.h"

struct placed_location {
    struct code_address at;
    uint32_t location;
    const char *callee; /* the one function that was seen beneath it, or NULL */
};

/* The locations that are code, by module and address. The caller frees the items. */
typedef ARRAY(struct placed_location) code_map;

code_map code_map_make(const struct profile *profile);

/* The part of the map that lies in the code. It owns nothing. */
code_map code_map_within(const code_map *map, const struct kept_code *code);

/* A new array of objects with `address`, `instruction`, `callee`, `locations`, and what
 * listing_describe_line sets. `within` is what code_map_within gives. */
json_t *instructions_of(const struct listing *listing, const struct kept_code *code,
                        const code_map *within);

#endif
