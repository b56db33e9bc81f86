/* Has HDF5 write a file, and call back a routine that leaks. */
#include <hdf5.h>
#include <stdlib.h>

static herr_t visit(hid_t group, const char *name, const H5L_info_t *info, void *block)
{
    *(void **)block = malloc(3000000);
    return 0;
}

static void save(void)
{
    void *block;
    hid_t file = H5Fcreate("saved.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    H5Gclose(H5Gcreate2(file, "fields", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    H5Literate(file, H5_INDEX_NAME, H5_ITER_INC, NULL, visit, &block);
    H5Fclose(file);
}

int main(void)
{
    save();
    return 0;
}
