#include <cstdio>

int main() {
    cudaGraph_t graph;
    cudaGraphCreate(&graph, 0);
    printf("even 500\n");
}
