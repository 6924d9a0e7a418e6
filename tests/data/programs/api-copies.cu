// What the runtime answers to good and bad copies and fills, and whether data moved.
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

__device__ int table[4] = {1, 2, 3, 4};
__constant__ int weights[4];
int notASymbol[4];

static int *dev, *dev2, *pinned, *managed;
static int a[4096], b[4096];

static int first(const int *device)
{
    int v = -1;
    cudaMemcpy(&v, device, sizeof v, cudaMemcpyDeviceToHost);
    return v;
}

// Names the buffers whose first value changed, then restores them.
static void moved(bool print = true)
{
    const int one = 1, two = 2;
    cudaDeviceSynchronize();
    const char *names[] = {"dev", "dev2", "a", "b", "pinned", "managed"};
    int now[] = {first(dev), first(dev2), a[0], b[0], pinned[0], managed[0]};
    for (int i = 0; i < 6 && print; i++)
        if (now[i] != i + 1) printf("  %s is now %d\n", names[i], now[i]);
    cudaMemcpy(dev, &one, 4, cudaMemcpyHostToDevice);
    cudaMemcpy(dev2, &two, 4, cudaMemcpyHostToDevice);
    a[0] = 3, b[0] = 4, pinned[0] = 5, managed[0] = 6;
}

int main()
{
    const cudaMemcpyKind H2H = cudaMemcpyHostToHost, H2D = cudaMemcpyHostToDevice;
    const cudaMemcpyKind D2H = cudaMemcpyDeviceToHost, D2D = cudaMemcpyDeviceToDevice, ANY = cudaMemcpyDefault;
    int *freed, *flat;
    size_t pitch;
    cudaMalloc(&dev, 400);
    cudaMalloc(&dev2, 400);
    cudaMallocHost(&pinned, 400);
    cudaMallocManaged(&managed, 400);
    cudaMallocPitch(&flat, &pitch, 40, 4);
    cudaMalloc(&freed, 400);
    cudaFree(freed);
    cudaMemset(dev, 0, 400);
    cudaMemset(dev2, 0, 400);
    moved(false);

    say("H2D b <- a", cudaMemcpy(b, a, 4, H2D)); moved();
    say("H2D dev <- a", cudaMemcpy(dev, a, 4, H2D)); moved();
    say("H2D a <- dev", cudaMemcpy(a, dev, 4, H2D)); moved();
    say("H2D dev2 <- dev", cudaMemcpy(dev2, dev, 4, H2D)); moved();
    say("H2D pinned <- dev", cudaMemcpy(pinned, dev, 4, H2D)); moved();
    say("H2D dev <- pinned", cudaMemcpy(dev, pinned, 4, H2D)); moved();
    say("H2D pinned <- a", cudaMemcpy(pinned, a, 4, H2D)); moved();
    say("H2D a <- pinned", cudaMemcpy(a, pinned, 4, H2D)); moved();
    say("H2D managed <- a", cudaMemcpy(managed, a, 4, H2D)); moved();
    say("H2D a <- managed", cudaMemcpy(a, managed, 4, H2D)); moved();
    say("H2D managed <- dev", cudaMemcpy(managed, dev, 4, H2D)); moved();
    say("H2D dev <- managed", cudaMemcpy(dev, managed, 4, H2D)); moved();

    say("D2H b <- a", cudaMemcpy(b, a, 4, D2H)); moved();
    say("D2H dev <- a", cudaMemcpy(dev, a, 4, D2H)); moved();
    say("D2H a <- dev", cudaMemcpy(a, dev, 4, D2H)); moved();
    say("D2H dev2 <- dev", cudaMemcpy(dev2, dev, 4, D2H)); moved();
    say("D2H pinned <- dev", cudaMemcpy(pinned, dev, 4, D2H)); moved();
    say("D2H dev <- pinned", cudaMemcpy(dev, pinned, 4, D2H)); moved();
    say("D2H pinned <- a", cudaMemcpy(pinned, a, 4, D2H)); moved();
    say("D2H a <- pinned", cudaMemcpy(a, pinned, 4, D2H)); moved();
    say("D2H managed <- a", cudaMemcpy(managed, a, 4, D2H)); moved();
    say("D2H a <- managed", cudaMemcpy(a, managed, 4, D2H)); moved();
    say("D2H managed <- dev", cudaMemcpy(managed, dev, 4, D2H)); moved();
    say("D2H dev <- managed", cudaMemcpy(dev, managed, 4, D2H)); moved();

    say("D2D b <- a", cudaMemcpy(b, a, 4, D2D)); moved();
    say("D2D dev <- a", cudaMemcpy(dev, a, 4, D2D)); moved();
    say("D2D a <- dev", cudaMemcpy(a, dev, 4, D2D)); moved();
    say("D2D dev2 <- dev", cudaMemcpy(dev2, dev, 4, D2D)); moved();
    say("D2D pinned <- dev", cudaMemcpy(pinned, dev, 4, D2D)); moved();
    say("D2D dev <- pinned", cudaMemcpy(dev, pinned, 4, D2D)); moved();
    say("D2D pinned <- a", cudaMemcpy(pinned, a, 4, D2D)); moved();
    say("D2D a <- pinned", cudaMemcpy(a, pinned, 4, D2D)); moved();
    say("D2D managed <- a", cudaMemcpy(managed, a, 4, D2D)); moved();
    say("D2D a <- managed", cudaMemcpy(a, managed, 4, D2D)); moved();
    say("D2D managed <- dev", cudaMemcpy(managed, dev, 4, D2D)); moved();
    say("D2D dev <- managed", cudaMemcpy(dev, managed, 4, D2D)); moved();

    say("H2H b <- a", cudaMemcpy(b, a, 4, H2H)); moved();
    say("H2H dev <- a", cudaMemcpy(dev, a, 4, H2H)); moved();
    say("H2H a <- dev", cudaMemcpy(a, dev, 4, H2H)); moved();
    say("H2H dev2 <- dev", cudaMemcpy(dev2, dev, 4, H2H)); moved();
    say("H2H pinned <- dev", cudaMemcpy(pinned, dev, 4, H2H)); moved();
    say("H2H dev <- pinned", cudaMemcpy(dev, pinned, 4, H2H)); moved();
    say("H2H pinned <- a", cudaMemcpy(pinned, a, 4, H2H)); moved();
    say("H2H a <- pinned", cudaMemcpy(a, pinned, 4, H2H)); moved();
    say("H2H managed <- a", cudaMemcpy(managed, a, 4, H2H)); moved();
    say("H2H a <- managed", cudaMemcpy(a, managed, 4, H2H)); moved();
    say("H2H managed <- dev", cudaMemcpy(managed, dev, 4, H2H)); moved();
    say("H2H dev <- managed", cudaMemcpy(dev, managed, 4, H2H)); moved();

    say("ANY b <- a", cudaMemcpy(b, a, 4, ANY)); moved();
    say("ANY dev <- a", cudaMemcpy(dev, a, 4, ANY)); moved();
    say("ANY a <- dev", cudaMemcpy(a, dev, 4, ANY)); moved();
    say("ANY dev2 <- dev", cudaMemcpy(dev2, dev, 4, ANY)); moved();
    say("ANY pinned <- dev", cudaMemcpy(pinned, dev, 4, ANY)); moved();
    say("ANY dev <- pinned", cudaMemcpy(dev, pinned, 4, ANY)); moved();
    say("ANY pinned <- a", cudaMemcpy(pinned, a, 4, ANY)); moved();
    say("ANY a <- pinned", cudaMemcpy(a, pinned, 4, ANY)); moved();
    say("ANY managed <- a", cudaMemcpy(managed, a, 4, ANY)); moved();
    say("ANY a <- managed", cudaMemcpy(a, managed, 4, ANY)); moved();
    say("ANY managed <- dev", cudaMemcpy(managed, dev, 4, ANY)); moved();
    say("ANY dev <- managed", cudaMemcpy(dev, managed, 4, ANY)); moved();

    say("bad kind", cudaMemcpy(dev, a, 4, (cudaMemcpyKind)7)); moved();
    say("bad kind, size 0", cudaMemcpy(dev, a, 0, (cudaMemcpyKind)7));
    say("H2D whole", cudaMemcpy(dev, a, 400, H2D)); moved();
    say("H2D 1 past the end", cudaMemcpy(dev, a, 401, H2D)); moved();
    say("H2D far past the end", cudaMemcpy(dev, a, 4000, H2D)); moved();
    say("D2H 1 past the end", cudaMemcpy(a, dev, 401, D2H)); moved();
    say("D2D past the end", cudaMemcpy(dev2, dev, 404, D2D)); moved();
    say("H2D past the end of pinned", cudaMemcpy(flat, pinned, 404, H2D));
    say("H2D past the end of managed", cudaMemcpy(managed, a, 404, H2D)); moved();
    say("H2D interior", cudaMemcpy(dev + 50, a, 200, H2D));
    say("H2D interior past the end", cudaMemcpy(dev + 50, a, 204, H2D));
    say("H2D odd address", cudaMemcpy((char *)dev + 5, a, 3, H2D));
    say("D2D onto itself", cudaMemcpy(dev, dev, 4, D2D));
    say("size 0", cudaMemcpy(dev, a, 0, H2D));
    say("size 0, null", cudaMemcpy(nullptr, nullptr, 0, H2D));
    say("size 0, swapped", cudaMemcpy(a, dev, 0, H2D));
    say("H2D null destination", cudaMemcpy(nullptr, a, 4, H2D));
    say("H2D null source", cudaMemcpy(dev, nullptr, 4, H2D));
    say("D2H null destination", cudaMemcpy(nullptr, dev, 4, D2H));
    say("D2H null source", cudaMemcpy(a, nullptr, 4, D2H));
    say("H2D freed", cudaMemcpy(freed, a, 4, H2D));
    say("D2H freed", cudaMemcpy(a, freed, 4, D2H)); moved();
    say("D2D freed", cudaMemcpy(dev, freed, 4, D2D)); moved();
    say("async pageable", cudaMemcpyAsync(dev, a, 4, H2D)); moved();
    say("async swapped", cudaMemcpyAsync(a, dev, 4, H2D)); moved();
    say("async past the end", cudaMemcpyAsync(dev, a, 404, H2D)); moved();

    say("memset", cudaMemset(dev, 1, 400)); moved();
    say("memset takes the low byte", cudaMemset(dev, 0x1202, 4)); moved();
    say("memset past the end", cudaMemset(dev, 0, 401)); moved();
    say("memset interior", cudaMemset(dev + 50, 0, 200));
    say("memset interior past the end", cudaMemset(dev + 50, 0, 204));
    say("memset size 0", cudaMemset(dev, 0, 0));
    say("memset size 0, null", cudaMemset(nullptr, 0, 0));
    say("memset null", cudaMemset(nullptr, 0, 4));
    say("memset freed", cudaMemset(freed, 0, 4));
    say("memset host", cudaMemset(a, 0, 4)); moved();
    say("memset pinned", cudaMemset(pinned, 0, 4)); moved();
    say("memset managed", cudaMemset(managed, 0, 4)); moved();

    say("2D", cudaMemcpy2D(flat, pitch, a, 40, 40, 4, H2D));
    say("2D source pitch too small", cudaMemcpy2D(flat, pitch, a, 36, 40, 4, H2D));
    say("2D destination pitch too small", cudaMemcpy2D(flat, 36, a, 40, 40, 4, H2D));
    say("2D pitch too small, one row", cudaMemcpy2D(flat, 36, a, 40, 40, 1, H2D));
    say("2D pitch 0", cudaMemcpy2D(flat, 0, a, 0, 40, 4, H2D));
    say("2D too many rows", cudaMemcpy2D(flat, pitch, a, 40, 40, 5, H2D));
    say("2D into the padding", cudaMemcpy2D(flat, pitch, a, pitch, pitch, 4, H2D));
    say("2D width 0", cudaMemcpy2D(flat, pitch, a, 40, 0, 4, H2D));
    say("2D height 0", cudaMemcpy2D(flat, pitch, a, 40, 40, 0, H2D));
    say("2D swapped", cudaMemcpy2D(a, 40, flat, pitch, 40, 4, H2D));
    say("2D bad kind", cudaMemcpy2D(flat, pitch, a, 40, 40, 4, (cudaMemcpyKind)7));
    say("2D on linear memory", cudaMemcpy2D(dev, 100, a, 40, 40, 4, H2D)); moved();
    say("2D last row ends at the end", cudaMemcpy2D(dev, 120, a, 40, 40, 4, H2D)); moved();
    say("memset2D", cudaMemset2D(flat, pitch, 0, 40, 4));
    say("memset2D pitch too small", cudaMemset2D(flat, 36, 0, 40, 4));
    say("memset2D too many rows", cudaMemset2D(flat, pitch, 0, 40, 5));
    say("memset2D width 0", cudaMemset2D(flat, pitch, 0, 0, 4));

    size_t size = 0;
    void *address = nullptr;
    say("toSymbol", cudaMemcpyToSymbol(weights, a, 16));
    say("toSymbol too big", cudaMemcpyToSymbol(weights, a, 20));
    say("toSymbol offset", cudaMemcpyToSymbol(table, a, 4, 12));
    say("toSymbol offset past the end", cudaMemcpyToSymbol(table, a, 8, 12));
    say("toSymbol size 0", cudaMemcpyToSymbol(table, a, 0));
    say("toSymbol host variable", cudaMemcpyToSymbol(notASymbol, a, 4));
    say("toSymbol by name", cudaMemcpyToSymbol("table", a, 4));
    say("toSymbol interior", cudaMemcpyToSymbol((const void *)(table + 1), a, 4));
    say("toSymbol device pointer", cudaMemcpyToSymbol((const void *)dev, a, 4));
    say("toSymbol D2H", cudaMemcpyToSymbol(table, a, 4, 0, D2H));
    say("toSymbol H2H", cudaMemcpyToSymbol(table, a, 4, 0, H2H));
    say("toSymbol D2D", cudaMemcpyToSymbol(table, dev2, 4, 0, D2D));
    say("toSymbol default", cudaMemcpyToSymbol(table, b, 4, 4, ANY));
    say("fromSymbol", cudaMemcpyFromSymbol(b, table, 16));
    printf("  %d %d %d %d\n", b[0], b[1], b[2], b[3]);
    say("fromSymbol too big", cudaMemcpyFromSymbol(b, table, 20));
    say("fromSymbol offset past the end", cudaMemcpyFromSymbol(b, table, 4, 16));
    say("fromSymbol host variable", cudaMemcpyFromSymbol(b, notASymbol, 4));
    say("fromSymbol H2D", cudaMemcpyFromSymbol(b, table, 4, 0, H2D));
    say("memcpy to a symbol's host address", cudaMemcpy(table, a, 4, H2D));
    say("memcpy from a symbol's host address", cudaMemcpy(b, table, 4, D2H));
    say("symbolSize", cudaGetSymbolSize(&size, table));
    printf("  %zu\n", size);
    say("symbolSize host variable", cudaGetSymbolSize(&size, notASymbol));
    say("symbolAddress host variable", cudaGetSymbolAddress(&address, notASymbol));
    say("symbolAddress constant", cudaGetSymbolAddress(&address, weights));
    printf("  holds %d\n", first((int *)address));
    say("symbolAddress", cudaGetSymbolAddress(&address, table));
    printf("  holds %d\n", first((int *)address));
    say("memset symbol address", cudaMemset(address, 0, 16));
    say("free symbol address", cudaFree(address));
    say("sync", cudaDeviceSynchronize());
}
