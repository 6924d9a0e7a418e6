// What the runtime answers to good and bad allocations, frees and pointer queries.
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

static void attributes(const char *label, const void *p)
{
    cudaPointerAttributes a;
    memset(&a, 0x55, sizeof a);
    say(label, cudaPointerGetAttributes(&a, p));
    auto relation = [p](void *q) { return !q ? "null" : q == p ? "same" : "other"; };
    printf("  type %d, device %d, devicePointer %s, hostPointer %s\n", (int)a.type, a.device,
           relation(a.devicePointer), relation(a.hostPointer));
}

alignas(4096) static char page[8192];

int main()
{
    void *const marker = (void *)0x1234;
    void *p = marker;
    auto after = [&] { printf("  pointer %s\n", !p ? "null" : p == marker ? "untouched" : "set"); p = marker; };
    const size_t huge = size_t(1) << 50;
    say("malloc 0", cudaMalloc(&p, 0)); after();
    say("malloc 2^50", cudaMalloc(&p, huge)); after();
    say("malloc -4", cudaMalloc(&p, (size_t)-4)); after();
    say("malloc null out", cudaMalloc((void **)nullptr, 16));
    say("mallocHost 0", cudaMallocHost(&p, 0)); after();
    say("mallocHost null out", cudaMallocHost((void **)nullptr, 16));
    say("hostAlloc bad flags", cudaHostAlloc(&p, 16, 0x100)); after();
    say("managed 0", cudaMallocManaged(&p, 0)); after();
    say("managed flags 0", cudaMallocManaged(&p, 16, 0)); after();
    say("managed null out", cudaMallocManaged((void **)nullptr, 16));

    char *dev, *twice, *pinned, *managed, *host = (char *)malloc(1024);
    cudaMalloc(&dev, 1024);
    cudaMalloc(&twice, 1024);
    cudaMallocHost(&pinned, 1024);
    cudaMallocManaged(&managed, 1024);
    printf("aligned to 256: %d %d %d\n", (size_t)dev % 256 == 0, (size_t)pinned % 256 == 0, (size_t)managed % 256 == 0);
    attributes("attributes device", dev);
    attributes("attributes interior", dev + 100);
    attributes("attributes pinned", pinned);
    attributes("attributes managed", managed);
    attributes("attributes host", host);
    attributes("attributes null", nullptr);
    say("attributes null out", cudaPointerGetAttributes(nullptr, dev));

    say("free null", cudaFree(nullptr));
    say("free once", cudaFree(twice));
    say("free twice", cudaFree(twice));
    attributes("attributes freed", twice);
    say("free interior", cudaFree(dev + 256));
    say("free host", cudaFree(host));
    say("free pinned", cudaFree(pinned));
    say("free managed interior", cudaFree(managed + 16));
    say("freeHost null", cudaFreeHost(nullptr));
    say("freeHost host", cudaFreeHost(host));
    say("freeHost device", cudaFreeHost(dev));
    say("freeHost managed", cudaFreeHost(managed));
    say("freeHost interior", cudaFreeHost(pinned + 16));

    unsigned flags = 99;
    say("devicePointer of pinned", cudaHostGetDevicePointer(&p, pinned, 0));
    printf("  same address %d\n", p == pinned);
    say("devicePointer of pinned interior", cudaHostGetDevicePointer(&p, pinned + 8, 0));
    printf("  same address %d\n", p == pinned + 8);
    say("devicePointer of host", cudaHostGetDevicePointer(&p, host, 0));
    say("devicePointer of device", cudaHostGetDevicePointer(&p, dev, 0));
    say("devicePointer flags 1", cudaHostGetDevicePointer(&p, pinned, 1));
    say("hostGetFlags pinned", cudaHostGetFlags(&flags, pinned));
    printf("  flags %u\n", flags);
    say("hostGetFlags host", cudaHostGetFlags(&flags, host));

    say("register", cudaHostRegister(page, 4096, cudaHostRegisterDefault));
    attributes("attributes registered", page);
    say("register again", cudaHostRegister(page, 4096, cudaHostRegisterDefault));
    say("register overlapping", cudaHostRegister(page + 2048, 4096, cudaHostRegisterDefault));
    say("devicePointer of registered", cudaHostGetDevicePointer(&p, page, 0));
    say("freeHost registered", cudaFreeHost(page));
    say("unregister interior", cudaHostUnregister(page + 16));
    say("unregister", cudaHostUnregister(page));
    say("unregister again", cudaHostUnregister(page));
    say("register null", cudaHostRegister(nullptr, 4096, 0));
    say("register 0 bytes", cudaHostRegister(page, 0, 0));
    say("register pinned", cudaHostRegister(pinned, 1024, 0));
    say("unregister pinned", cudaHostUnregister(pinned));
    say("unregister null", cudaHostUnregister(nullptr));

    cudaMemLocation gpu = {cudaMemLocationTypeDevice, 0}, cpu = {cudaMemLocationTypeHost, 0};
    cudaMemLocation absent = {cudaMemLocationTypeDevice, 5};
    say("prefetch to device", cudaMemPrefetchAsync(managed, 1024, gpu, 0));
    say("prefetch to host", cudaMemPrefetchAsync(managed, 1024, cpu, 0));
    say("prefetch to device 5", cudaMemPrefetchAsync(managed, 1024, absent, 0));
    say("prefetch 0 bytes", cudaMemPrefetchAsync(managed, 0, gpu, 0));
    say("prefetch device memory", cudaMemPrefetchAsync(dev, 1024, gpu, 0));
    say("advise read mostly", cudaMemAdvise(managed, 1024, cudaMemAdviseSetReadMostly, gpu));
    say("advise preferred host", cudaMemAdvise(managed, 1024, cudaMemAdviseSetPreferredLocation, cpu));
    say("advise device memory", cudaMemAdvise(dev, 1024, cudaMemAdviseSetReadMostly, gpu));
    say("sync", cudaDeviceSynchronize());

    const size_t widths[] = {0, 1, 100, 512, 513, 1000, 4096, 5000};
    for (size_t width : widths) {
        size_t pitch = 7;
        cudaError_t e = cudaMallocPitch(&p, &pitch, width, 3);
        printf("pitch of %zu: %s %zu, null %d\n", width, cudaGetErrorName(e), pitch, !p);
        cudaFree(p);
    }
    size_t pitch = 7;
    say("pitch height 0", cudaMallocPitch(&p, &pitch, 100, 0));
    printf("  pitch %zu, null %d\n", pitch, !p);
    say("pitch null out", cudaMallocPitch(&p, nullptr, 100, 2));
    cudaPitchedPtr volume;
    say("malloc3D", cudaMalloc3D(&volume, make_cudaExtent(600, 5, 3)));
    printf("  pitch %zu, xsize %zu, ysize %zu\n", volume.pitch, volume.xsize, volume.ysize);
    say("free 3D", cudaFree(volume.ptr));
    say("mallocAsync", cudaMallocAsync(&p, 64, 0));
    say("freeAsync", cudaFreeAsync(p, 0));

    say("freeHost pinned", cudaFreeHost(pinned));
    say("freeHost twice", cudaFreeHost(pinned));
    say("free managed", cudaFree(managed));
    say("free managed twice", cudaFree(managed));
    say("free device", cudaFree(dev));
    free(host);
}
