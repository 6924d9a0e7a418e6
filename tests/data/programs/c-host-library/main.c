/* A C program (it is not valid C++) with two CUDA files that each have a static kernel named apply. */
#include <stdio.h>
#include <stdlib.h>
#include "vecops.h"

int main(void)
{
    int n = 150;
    double *new = malloc(n * sizeof *new);
    for (int i = 0; i < n; i++)
        new[i] = i - 40;
    gpu_scale(new, n, 1.8);
    gpu_shift(new, n, 32);
    for (int i = 0; i < n; i += 20)
        printf("%4d C = %6.1f F\n", i - 40, new[i]);
    free(new);
    return 0;
}
