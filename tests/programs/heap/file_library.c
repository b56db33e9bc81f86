/* Has HDF5 write a file, and call back a routine that leaks. */
#include <stdint.h>
#include <stdlib.h>

enum { TRUNCATE = 2, DEFAULT = 0 };

int64_t H5Fcreate(const char *name, unsigned flags, int64_t creation, int64_t access);
int64_t H5Gcreate2(int64_t file, const char *name, int64_t link, int64_t creation, int64_t access);
int H5Giterate(int64_t file, const char *name, int *index,
               int (*visit)(int64_t, const char *, void *), void *data);
int H5Gclose(int64_t group);
int H5Fclose(int64_t file);

static int visit(int64_t group, const char *name, void *block)
{
    (void)group, (void)name;
    *(void **)block = malloc(3000000);
    return 0;
}

static void save(void)
{
    void *block;
    int64_t file = H5Fcreate("saved.h5", TRUNCATE, DEFAULT, DEFAULT);
    H5Gclose(H5Gcreate2(file, "fields", DEFAULT, DEFAULT, DEFAULT));
    H5Giterate(file, "/", NULL, visit, &block);
    H5Fclose(file);
}

int main(void)
{
    save();
    return 0;
}
