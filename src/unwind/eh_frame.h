/* Finds and decodes the .eh_frame entry of a code address. */
#ifndef HOOKLINE_UNWIND_EH_FRAME_H
#define HOOKLINE_UNWIND_EH_FRAME_H

#include "unwind/image.h"

/* An FDE together with its CIE. */
struct frame_entry {
    struct range code;
    struct range common_program, program;
    uint64_t code_factor, data_factor, return_column;
    uint8_t pointer_encoding;
    bool has_augmentation_data, is_signal_frame;
};

/* Without an entry for `address`, only `code` is set: the stretch around it that has none. */
bool eh_frame_find(struct memory *memory, const struct image *image, uint64_t address,
                   struct frame_entry *entry);

#endif
