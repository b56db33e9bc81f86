// For -finstrument-functions: exceptions, and tiny functions whose names GCC spells otherwise.
#define APART __attribute__((noinline))

static volatile int sink;

namespace
{
template <typename A, typename B> struct Pair {
    int first() const
    {
        return sink;
    }
    int operator[](int at) const
    {
        return at + sink;
    }
};
} // namespace

namespace mesh
{
int cell()
{
    return sink;
}
} // namespace mesh

APART void thrower()
{
    if (sink >= 0)
        throw 1;
}

inline void middle()
{
    thrower();
    sink = 1;
}

APART void after()
{
    sink = 0;
}

APART void catcher()
{
    try {
        middle();
    } catch (int) {
        after();
    }
}

int main()
{
    for (int i = 0; i < 100; i++)
        catcher();
    Pair<int, long> pair;
    for (int i = 0; i < 200000; i++)
        sink = (pair.first() + pair[i] + mesh::cell()) & 1;
}
