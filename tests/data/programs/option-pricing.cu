/*
 * Black-Scholes prices in single and double precision.
 * Input: a count, then spot, strike, years and volatility for each option.
 */
#include <math.h>
#include <stdio.h>

struct Market { double rate; int tradingDays; };
__constant__ Market c_market;

template <class Real>
__global__ void price(const float4 *options, Real (*result)[4], int count)
{
    const int k = threadIdx.x;
    if (k >= count) return;

    const Real S = options[k].x, K = options[k].y, T = options[k].z, v = options[k].w;
    const Real r = c_market.rate, half = 0.5;
    const Real d1 = (log(S / K) + (r + half * pow(v, Real(2))) * T) / (v * sqrt(T));
    const Real d2 = d1 - v * sqrt(T);
    const Real N1 = half * erfc(-d1 * Real(M_SQRT1_2)), N2 = half * (1 + erf(d2 * Real(M_SQRT1_2)));
    const Real call = S * N1 - K * exp(-r * T) * N2;

    result[k][0] = call;
    result[k][1] = fmax(Real(0), call - S + K * exp(-r * T));
    result[k][2] = atan2(N1, tanh(v)) * cos(T);
    result[k][3] = floor(T * c_market.tradingDays / 5);
}

template <class Real>
void report(const float4 *d_options, int count, int digits)
{
    Real h_result[32][4], (*d_result)[4];
    cudaMalloc((void **)&d_result, count * sizeof(*d_result));
    price<Real><<<1, 32>>>(d_options, d_result, count);
    cudaMemcpy(h_result, d_result, count * sizeof(*d_result), cudaMemcpyDeviceToHost);
    for (int k = 0; k < count; k++)
        printf("call %.*f  put %.*f  angle %.*f  weeks %.0f\n", digits, h_result[k][0], digits, h_result[k][1],
               digits, h_result[k][2], h_result[k][3]);
    cudaFree(d_result);
}

int main()
{
    float4 h_options[32], *d_options;
    int count;
    if (scanf("%d", &count) != 1 || count > 32) return 2;
    for (float4 *o = h_options; o < h_options + count; o++)
        if (scanf("%f %f %f %f", &o->x, &o->y, &o->z, &o->w) != 4) return 2;

    const Market market = {0.05, 252};
    cudaMemcpyToSymbol(c_market, &market, sizeof(Market));
    cudaMalloc((void **)&d_options, count * sizeof(float4));
    cudaMemcpy(d_options, h_options, count * sizeof(float4), cudaMemcpyHostToDevice);
    report<float>(d_options, count, 2);
    report<double>(d_options, count, 8);
    cudaFree(d_options);
    return 0;
}
