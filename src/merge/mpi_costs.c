#include "merge/mpi_costs.h"
void mpi_costs_add_thread(const struct translation *translation, const struct module_map *modules)
{
    (void)translation;
    (void)modules;
}
void mpi_costs_add_process(struct process_costs *costs, const struct image *image)
{
    (void)costs;
    (void)image;
}
