/* The shapes of call graphs, and the kinds of C++ names. */
#include <thread>

#define APART __attribute__((noinline))

static volatile long sink;

static inline __attribute__((always_inline)) void spin(int turns)
{
    for (int i = 0; i < turns; i++)
        sink = sink + 1;
}

extern "C" {
APART void leaf(int turns)
{
    spin(turns);
}

APART void shared(int turns)
{
    leaf(turns);
}

APART void cheap()
{
    for (int i = 0; i < 100; i++)
        shared(10);
}

APART void dear()
{
    shared(300000);
}

APART long fib(int n)
{
    return n < 2 ? n : fib(n - 1) + fib(n - 2);
}

void odd(int n);

APART void even(int n)
{
    n ? odd(n - 1) : leaf(50);
}

APART void odd(int n)
{
    spin(5);
    even(n - 1);
}
}

namespace names
{
template <class T> APART T twice(T value)
{
    return value + value;
}

template <class T> APART void (*chooser(T))(int)
{
    return leaf;
}

struct thing {
    APART int operator()(int value) const
    {
        return value;
    }
    APART bool operator<(const thing &) const
    {
        return false;
    }
    template <class T> APART const thing &operator<<(T) const
    {
        return *this;
    }
    APART operator unsigned long() const
    {
        return 1;
    }
};
} // namespace names

namespace
{
APART void hidden(const char *, void (*)(int))
{
}
} // namespace

int main()
{
    cheap();
    dear();
    fib(12);
    even(10);
    names::thing thing, other;
    auto lambda = [](int value) APART { return value; };
    sink = names::twice(2L) + thing(1) + (thing < other) + (thing << 1) + lambda(1);
    hidden("", names::chooser('c'));
    std::thread(fib, 5).join();
}
