// A second thread holds each lock while the main one asks for it. Prints the seconds that it saw.
#include <atomic>
#include <chrono>
#include <mutex>
#include <shared_mutex>
#include <thread>
#include <threads.h>

#include "delay.h"

template <class Lock> static std::thread holder_of(Lock &lock)
{
    std::atomic<bool> held{false};
    std::thread holder([&] {
        std::lock_guard<Lock> guard(lock);
        held = true;
        slow_work(0.12);
    });
    while (!held)
        std::this_thread::yield();
    return holder;
}

struct c11_mutex {
    mtx_t mutex;
    c11_mutex()
    {
        mtx_init(&mutex, mtx_plain);
    }
    void lock()
    {
        mtx_lock(&mutex);
    }
    void unlock()
    {
        mtx_unlock(&mutex);
    }
};

#define WAIT_IN(name, Lock, ...)                                                                   \
    __attribute__((noinline)) static void name()                                                   \
    {                                                                                              \
        Lock lock;                                                                                 \
        std::thread holder = holder_of(lock);                                                      \
        double start = now();                                                                      \
        {                                                                                          \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
        printf(#name " %f\n", now() - start);                                                      \
        holder.join();                                                                             \
    }

WAIT_IN(at_mutex, std::mutex, std::unique_lock<std::mutex> guard(lock))
WAIT_IN(at_timed, std::timed_mutex,
        std::unique_lock<std::timed_mutex> guard(lock, std::chrono::seconds(30)))
WAIT_IN(at_read, std::shared_mutex, std::shared_lock<std::shared_mutex> guard(lock))
WAIT_IN(at_write, std::shared_mutex, std::lock_guard<std::shared_mutex> guard(lock))
WAIT_IN(at_c11, c11_mutex, mtx_lock(&lock.mutex); lock.unlock())

int main()
{
    at_mutex(), at_timed(), at_read(), at_write(), at_c11();
}
