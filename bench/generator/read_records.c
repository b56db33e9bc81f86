/* The floor of a merge: reads, checks and unpacks every image of a run, on one core. */
#include <err.h>

#include "store/record_reader.h"

int main(int count, char **arguments)
{
    if (count != 2)
        errx(2, "usage: read_records FOLDER");
    record_files files = record_list(arguments[1]);
    ARRAY_EACH (file, &files) {
        record_places places = {0};
        record_index(file, &places);
        ARRAY_EACH (place, &places) {
            struct image image;
            if (!record_load(place, &image))
                errx(1, "%s %s", file->path, file->damage);
            image_free(&image);
        }
        record_release(file);
        free(places.items);
    }
    record_list_free(&files);
    return 0;
}
