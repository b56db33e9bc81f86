/* Each of four threads leaks 100,000 bytes. */
#include <hookline.h>
#include <stdlib.h>

__attribute__((noipa)) static void leak_some(void)
{
    for (int i = 0; i < 1000; i++) {
        void *volatile block = malloc(100);
        (void)block;
    }
}

int main(void)
{
    hookline_begin("setup");
#pragma omp parallel num_threads(4)
    leak_some();
    hookline_end("setup");
    return 0;
}
