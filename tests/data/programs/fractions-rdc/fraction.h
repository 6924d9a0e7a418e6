#pragma once

class Fraction {
public:
    Fraction() = default;
    __host__ __device__ Fraction(int top, int bottom);
    __host__ __device__ Fraction operator+(const Fraction &other) const;
    int top, bottom;
};

extern __device__ int made;
__global__ void unitFractions(Fraction *out);
