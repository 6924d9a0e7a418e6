// Structs with padding, bit-fields and a union are built in local variables and copied whole.
#include <cstdio>
#include <cstring>

struct Token {
    char kind;
    unsigned isLong : 1, depth : 4;
    union {
        short small;
        double large;
    };
};

__global__ void makeTokens(Token* tokens) {
    Token token;
    token.kind = 'a' + threadIdx.x;
    token.isLong = threadIdx.x % 2;
    token.depth = threadIdx.x;
    if (token.isLong) {
        token.large = 0.5 * threadIdx.x;
    } else {
        token.small = threadIdx.x;
    }
    tokens[threadIdx.x] = token;
}

__global__ void reverse(const Token* from, Token* to) { memcpy(&to[threadIdx.x], &from[7 - threadIdx.x], sizeof(Token)); }

int main() {
    Token tokens[8], *first, *second;
    cudaMalloc(&first, sizeof tokens);
    cudaMalloc(&second, sizeof tokens);
    makeTokens<<<1, 8>>>(first);
    reverse<<<1, 8>>>(first, second);
    cudaMemcpy(tokens, second, sizeof tokens, cudaMemcpyDeviceToHost);
    for (const Token& token : tokens) printf("%c %d %g\n", token.kind, token.depth, token.isLong ? token.large : token.small);
    cudaFree(first);
    cudaFree(second);
}
