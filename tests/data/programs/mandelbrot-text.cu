// The Mandelbrot set in 4.28 fixed point, drawn with characters.
#include <stdio.h>

#define WIDTH  60
#define HEIGHT 21
#define ONE    (1LL << 28)

struct Complex {
    long long re, im;
    __device__ Complex(long long a, long long b) : re(a), im(b) {}
    __device__ Complex operator*(const Complex &o) const { return Complex((re * o.re - im * o.im) >> 28, (re * o.im + im * o.re) >> 28); }
    __device__ Complex operator+(const Complex &o) const { return Complex(re + o.re, im + o.im); }
    __device__ bool escaped() const { return llabs(re) > 2 * ONE || llabs(im) > 2 * ONE; }
};

__device__ char picture[HEIGHT][WIDTH];

__global__ void draw()
{
    const char shades[] = " .:-=+*%";
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y;
    Complex c(ONE * (x - 42) / 20, ONE * (y - HEIGHT / 2) / 9), z(0, 0);
    int i = 0;
    while (true) {
        z = z * z + c;
        if (z.escaped()) break;
        if (++i == 32) { picture[y][x] = '@'; return; }
    }
    picture[y][x] = shades[i < 7 ? i : 7];
}

int main()
{
    char text[HEIGHT][WIDTH];
    draw<<<dim3(3, HEIGHT), WIDTH / 3>>>();
    cudaMemcpyFromSymbol(text, picture, sizeof text);
    for (int y = 0; y < HEIGHT; y++) printf("|%.*s|\n", WIDTH, text[y]);
}
