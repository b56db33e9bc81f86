#include "merge/batch.h"

/* A worker holds a batch's costs unpacked, which take about as much. */
enum { BATCH_BODY_BYTES = 16 << 20 };

size_t batch_size(const struct cast *cast, size_t first, size_t most_members)
{
    size_t count = 0;
    for (uint64_t bytes = 0;
         first + count < cast->members.count && count < most_members && bytes < BATCH_BODY_BYTES;)
        bytes += cast_member_bytes(&cast->members.items[first + count++]);
    return count;
}

void batch_pack(const struct cast_member *members, size_t count, struct parcel *parcel)
{
    PARCEL_VALUE(parcel, count);
    for (const struct cast_member *member = members; member < members + count; member++) {
        parcel_put(parcel, member, sizeof *member);
        for (size_t i = 0; i < member->image_count; i++) {
            const struct record_place *place = &member->images[i];
            bool leads = place == member->leading;
            PARCEL_VALUE(parcel, leads);
            parcel_put(parcel, place, sizeof *place);
            PARCEL_VALUE(parcel, *place->file);
            parcel_text(parcel, &place->file->path);
        }
    }
}

/* Returns the index of the leading one. */
static size_t unpack_images(struct batch *batch, struct parcel *parcel, size_t count)
{
    size_t leading = 0;
    for (size_t i = 0; i < count; i++) {
        bool leads;
        PARCEL_VALUE(parcel, leads);
        leading = leads ? i : leading;
        struct record_place *place = ARRAY_ADD(&batch->places);
        struct record_file *file = ARRAY_ADD(&batch->files);
        PARCEL_VALUE(parcel, *place);
        PARCEL_VALUE(parcel, *file);
        parcel_text(parcel, &file->path);
    }
    return leading;
}

struct batch batch_unpack(struct parcel *parcel, bool has_descriptors)
{
    struct batch batch = {0};
    size_t count;
    PARCEL_VALUE(parcel, count);
    ARRAY(size_t) leading = {0};
    for (size_t i = 0; i < count; i++) {
        struct cast_member *member = ARRAY_ADD(&batch.members);
        PARCEL_VALUE(parcel, *member);
        ARRAY_PUSH(&leading, unpack_images(&batch, parcel, member->image_count));
    }
    for (size_t i = 0; i < batch.places.count; i++) {
        batch.places.items[i].file = &batch.files.items[i];
        batch.files.items[i].damage = NULL;
        batch.files.items[i].held &= has_descriptors;
    }
    for (size_t i = 0, first = 0; i < count; first += batch.members.items[i++].image_count) {
        batch.members.items[i].images = &batch.places.items[first];
        batch.members.items[i].leading = &batch.places.items[first + leading.items[i]];
    }
    free(leading.items);
    return batch;
}

void batch_free(struct batch *batch)
{
    ARRAY_EACH (file, &batch->files)
        free(file->path);
    free(batch->files.items);
    free(batch->places.items);
    free(batch->members.items);
    *batch = (struct batch){0};
}
