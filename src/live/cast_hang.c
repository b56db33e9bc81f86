#include "live/cast_hang.h"

#include "live/snapshot.h"

json_t *cast_hang(const struct cast *cast, struct ending_reader *reader, bool is_alone,
                  enum diagnosis_occasion occasion)
{
    struct standstill job = {0};
    ARRAY_EACH (member, &cast->members) {
        struct image image;
        if (!record_load(snapshot_place(member), &image))
            continue;
        thread_numbers threads = {0};
        thread_numbers_add(&threads, &image);
        standstill_add(&job, reader, &image, &threads, is_alone ? 0 : member->rank);
        free(threads.items);
        image_free(&image);
    }
    json_t *hang = diagnosis_make(&job, is_alone ? 1 : cast->expected_ranks, occasion);
    standstill_free(&job);
    return hang;
}
