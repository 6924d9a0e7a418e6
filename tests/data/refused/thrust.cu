// A sum by Thrust.
#include <cstdio>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>

int main()
{
    thrust::device_vector<int> ones(100, 1);
    printf("%d\n", thrust::reduce(ones.begin(), ones.end()));
}
