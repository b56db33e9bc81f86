// Library code lies between each routine and its memory or file.
#include <cstdlib>
#include <fstream>
#include <vector>

#ifdef OWN_NEW
__attribute__((noinline)) static void *take_from_pool(std::size_t bytes)
{
    return std::malloc(bytes);
}

void *operator new(std::size_t bytes)
{
    return take_from_pool(bytes);
}

void operator delete(void *block) noexcept
{
    std::free(block);
}
#endif

std::vector<char> held, *lost;

void hold()
{
    held.resize(9000000);
}

void leak()
{
    lost = new std::vector<char>(5000000);
}

void save()
{
    std::ofstream("saved.txt") << 1 << std::endl;
}

int main()
{
    hold();
    leak();
    save();
}
