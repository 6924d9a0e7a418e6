// What the runtime answers about devices, events, streams and the last error.
#include <cstdio>
#include <cstdlib>
#include <cstring>

// Prints the answer and what it left as the last error, which this also clears.
static void say(const char *label, cudaError_t answer)
{
    cudaError_t last = cudaGetLastError();
    printf("%s: %s", label, cudaGetErrorName(answer));
    if (last != answer) printf(" (last error %s)", cudaGetErrorName(last));
    printf("\n");
}

static void CUDART_CB callback(cudaStream_t, cudaError_t status, void *data)
{
    printf("callback %s: %s\n", (const char *)data, cudaGetErrorName(status));
}

static void CUDART_CB hostFunction(void *data) { ++*(int *)data; }

int main()
{
    int n = -1;
    cudaDeviceProp prop;
    say("first call", cudaPeekAtLastError());
    say("getDevice", cudaGetDevice(&n));
    printf("  %d\n", n);
    say("setDevice 0", cudaSetDevice(0));
    say("setDevice 5", cudaSetDevice(5));
    say("setDevice -1", cudaSetDevice(-1));
    say("getDevice null", cudaGetDevice(nullptr));
    say("deviceCount null", cudaGetDeviceCount(nullptr));
    say("properties 5", cudaGetDeviceProperties(&prop, 5));
    say("properties null", cudaGetDeviceProperties(nullptr, 0));
    say("attribute", cudaDeviceGetAttribute(&n, cudaDevAttrWarpSize, 0));
    printf("  %d\n", n);
    say("attribute of device 5", cudaDeviceGetAttribute(&n, cudaDevAttrWarpSize, 5));
    say("attribute 0", cudaDeviceGetAttribute(&n, (cudaDeviceAttr)0, 0));
    say("attribute 9999", cudaDeviceGetAttribute(&n, (cudaDeviceAttr)9999, 0));
    say("attribute null", cudaDeviceGetAttribute(nullptr, cudaDevAttrWarpSize, 0));
    say("setDeviceFlags map host", cudaSetDeviceFlags(cudaDeviceMapHost));
    say("setCacheConfig", cudaDeviceSetCacheConfig(cudaFuncCachePreferShared));
    say("canAccessPeer itself", cudaDeviceCanAccessPeer(&n, 0, 0));
    printf("  %d\n", n);
    size_t limit = 0;
    say("stack limit", cudaDeviceGetLimit(&limit, cudaLimitStackSize));
    printf("  %zu\n", limit);
    say("heap limit", cudaDeviceGetLimit(&limit, cudaLimitMallocHeapSize));
    printf("  %zu\n", limit);
    say("set heap limit", cudaDeviceSetLimit(cudaLimitMallocHeapSize, 16 << 20));
    say("bad limit", cudaDeviceGetLimit(&limit, (cudaLimit)99));

    cudaSetDevice(5);
    printf("peek: %s\n", cudaGetErrorName(cudaPeekAtLastError()));
    printf("peek again: %s\n", cudaGetErrorName(cudaPeekAtLastError()));
    printf("good call: %s\n", cudaGetErrorName(cudaDeviceSynchronize()));
    printf("get after a good call: %s\n", cudaGetErrorName(cudaGetLastError()));
    printf("get again: %s\n", cudaGetErrorName(cudaGetLastError()));
    cudaSetDevice(5);
    cudaMalloc((void **)nullptr, 4);
    printf("get after two errors: %s\n", cudaGetErrorName(cudaGetLastError()));
    const int codes[] = {0, 1, 2, 9, 12, 13, 21, 101, 400, 600, 700, 710, 716, 719, 998};
    for (int code : codes)
        printf("%d %s: %s\n", code, cudaGetErrorName((cudaError_t)code), cudaGetErrorString((cudaError_t)code));

    cudaEvent_t start, stop, untimed;
    float ms = -1;
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming);
    say("event create null", cudaEventCreate(nullptr));
    cudaEvent_t spare;
    say("event bad flags", cudaEventCreateWithFlags(&spare, 0x100));
    say("query before record", cudaEventQuery(start));
    say("sync before record", cudaEventSynchronize(start));
    say("wait before record", cudaStreamWaitEvent(0, start, 0));
    say("elapsed, neither recorded", cudaEventElapsedTime(&ms, start, stop));
    say("record", cudaEventRecord(start));
    say("event sync", cudaEventSynchronize(start));
    say("elapsed, one recorded", cudaEventElapsedTime(&ms, start, stop));
    printf("  ms %g\n", ms);
    cudaEventRecord(stop);
    cudaEventRecord(untimed);
    cudaDeviceSynchronize();
    say("query after sync", cudaEventQuery(stop));
    say("elapsed", cudaEventElapsedTime(&ms, start, stop));
    printf("  not negative %d\n", ms >= 0);
    say("elapsed backwards", cudaEventElapsedTime(&ms, stop, start));
    printf("  not positive %d\n", ms <= 0);
    say("elapsed to itself", cudaEventElapsedTime(&ms, start, start));
    printf("  ms %g\n", ms);
    say("elapsed, timing disabled", cudaEventElapsedTime(&ms, start, untimed));
    say("elapsed null out", cudaEventElapsedTime(nullptr, start, stop));
    say("record null event", cudaEventRecord(nullptr));
    say("query null event", cudaEventQuery(nullptr));
    say("destroy null event", cudaEventDestroy(nullptr));
    say("destroy event", cudaEventDestroy(start));

    cudaStream_t stream, urgent, other;
    unsigned flags = 9;
    int least = 9, greatest = 9, calls = 0;
    say("stream create", cudaStreamCreate(&stream));
    say("stream create null", cudaStreamCreate(nullptr));
    say("stream bad flags", cudaStreamCreateWithFlags(&other, 0x100));
    say("query idle stream", cudaStreamQuery(stream));
    say("query default stream", cudaStreamQuery(0));
    say("sync legacy stream", cudaStreamSynchronize(cudaStreamLegacy));
    say("sync per-thread stream", cudaStreamSynchronize(cudaStreamPerThread));
    say("priority range", cudaDeviceGetStreamPriorityRange(&least, &greatest));
    printf("  least %d, greatest below it %d\n", least, greatest < least);
    say("create with priority -100", cudaStreamCreateWithPriority(&urgent, cudaStreamNonBlocking, -100));
    say("get priority", cudaStreamGetPriority(urgent, &n));
    printf("  clamped %d\n", n == greatest);
    say("get flags", cudaStreamGetFlags(urgent, &flags));
    printf("  %u\n", flags);
    cudaError_t added = cudaStreamAddCallback(stream, callback, (void *)"one", 0);
    cudaStreamSynchronize(stream);
    say("add callback", added);
    say("add callback flags 1", cudaStreamAddCallback(stream, callback, (void *)"two", 1));
    say("add null callback", cudaStreamAddCallback(stream, nullptr, nullptr, 0));
    say("host function", cudaLaunchHostFunc(stream, hostFunction, &calls));
    say("stream sync", cudaStreamSynchronize(stream));
    printf("  calls %d\n", calls);
    say("wait null event", cudaStreamWaitEvent(stream, nullptr, 0));
    say("destroy stream", cudaStreamDestroy(stream));
    say("destroy default stream", cudaStreamDestroy(0));
}
