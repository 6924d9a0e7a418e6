// Each line names something that the clocks must show, and ends in 1 if they show it.
#include <omp.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <future>
#include <thread>

using namespace std::chrono;

// A long chain in one thread: about 6 ms on a GPU.
__global__ void slow(const double* in, double* out) {
    double value = *in;
    for (int i = 0; i < 100000; i++) value = 1 / (value + 2);
    *out = value;
}

double now() { return duration<double>(steady_clock::now().time_since_epoch()).count(); }
void say(const char* what, bool holds) { printf("%s %d\n", what, holds); }

template <class Wait> void waits_20_ms(const char* what, Wait wait) {
    const double start = now();
    wait();
    say(what, now() - start >= 0.02 && now() - start < 0.1);
}

struct Readings {
    Readings() {
        timeval day;
        timespec monotonic;
        rusage usage;
        gettimeofday(&day, nullptr), clock_gettime(CLOCK_MONOTONIC, &monotonic), getrusage(RUSAGE_SELF, &usage);
        all[0] = day.tv_sec + day.tv_usec / 1e6, all[1] = monotonic.tv_sec + monotonic.tv_nsec / 1e9;
        all[2] = usage.ru_utime.tv_sec + usage.ru_utime.tv_usec / 1e6, all[3] = double(clock()) / CLOCKS_PER_SEC;
        all[4] = omp_get_wtime(), all[5] = duration<double>(system_clock::now().time_since_epoch()).count();
        all[6] = now();
    }
    double all[7];
};

int main() {
    double* x;
    cudaMalloc(&x, 16), cudaMemset(x, 0, 16);
    cudaEvent_t start, stop;
    cudaEventCreate(&start), cudaEventCreate(&stop);

    const Readings before;
    cudaEventRecord(start);
    for (int k = 0; k < 40; k++) slow<<<1, 1>>>(x, x + 1);
    cudaEventRecord(stop);
    const double launching = now() - before.all[6];
    cudaEventSynchronize(stop);
    const Readings after;
    float ms;
    cudaEventElapsedTime(&ms, start, stop);
    say("the kernels take 0.1 to 2 s", ms > 100 && ms < 2000);
    say("launches return at once", launching < ms / 1e3 / 10);
    for (int k = 0; k < 7; k++) say("a clock agrees with the events", fabs(after.all[k] - before.all[k] - ms / 1e3) < 0.02);
    say("time() agrees", fabs(time(nullptr) + 0.5 - after.all[0]) < 0.6);

    std::mutex mutex;
    std::unique_lock<std::mutex> lock(mutex);
    std::condition_variable never;
    std::promise<int> broken;
    std::timed_mutex held;
    held.lock();
    waits_20_ms("usleep", [] { usleep(20000); });
    waits_20_ms("sleep_until", [] { std::this_thread::sleep_until(steady_clock::now() + 20ms); });
    waits_20_ms("a condition variable", [&] { never.wait_for(lock, 20ms, [] { return false; }); });
    waits_20_ms("one by the date", [&] { never.wait_until(lock, system_clock::now() + 20ms, [] { return false; }); });
    waits_20_ms("a future", [&] { broken.get_future().wait_for(20ms); });
    waits_20_ms("a mutex", [&] { std::thread([&] { (void)held.try_lock_for(20ms); }).join(); });
    waits_20_ms("a loop on the clock", [] { for (const double end = now() + 0.02; now() < end;) {} });
    waits_20_ms("threads that sleep side by side", [] {
        const auto end = steady_clock::now() + 20ms;
        std::thread threads[8];
        for (std::thread& thread : threads) thread = std::thread([end] { std::this_thread::sleep_until(end); });
        for (std::thread& thread : threads) thread.join();
    });
    say("a wait ends early for its result", std::async([] { return usleep(1000); }).wait_for(60s) == std::future_status::ready);
    const clock_t awake = clock();
    usleep(50000);
    say("clock() leaves out a sleep", clock() - awake < CLOCKS_PER_SEC / 50);
}
