// Holds and leaks known amounts through each kind of new.
#include <cstdint>
#include <cstdio>
#include <new>
#include <vector>

#define APART __attribute__((noipa)) static

struct Small {
    char bytes[100];
};

struct alignas(128) Aligned {
    char bytes[128];
};

static void *volatile kept;

APART void leak_objects()
{
    for (int i = 0; i < 20000; i++)
        kept = new Small;
}

APART void leak_aligned()
{
    for (int i = 0; i < 20000; i++)
        kept = new (std::nothrow) Aligned;
}

APART void free_all()
{
    for (int i = 0; i < 20000; i++) {
        delete static_cast<Small *>(kept = new Small);
        delete[] static_cast<Aligned *>(kept = new Aligned[2]);
    }
}

APART void hold_vector()
{
    std::vector<double> field(1000000);
    kept = field.data();
}

int main()
{
    free_all();
    leak_objects();
    leak_aligned();
    hold_vector();
    try {
        volatile std::size_t too_much = PTRDIFF_MAX / 2;
        kept = new char[too_much];
    } catch (const std::bad_alloc &) {
        std::puts("done");
    }
}
