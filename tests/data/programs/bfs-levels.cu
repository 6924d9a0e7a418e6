// Breadth-first search, one launch a level. Reads "vertices edges" and the edge list from stdin.
#include <iostream>
#include <vector>
#include <cuda_runtime.h>
using namespace std;

__global__ void expand(int n, const int* firstEdge, const int* target, const bool* frontier, bool* next,
                       int* level, int depth, int* more)
{
	int v = blockIdx.x * blockDim.x + threadIdx.x;
	if (v < n && frontier[v])
	{
		for (int e = firstEdge[v]; e < firstEdge[v + 1]; ++e)
		{
			int w = target[e];
			if (atomicCAS(&level[w], -1, depth) == -1)
			{
				next[w] = true;
				atomicExch(more, 1);
			}
		}
	}
}

int* upload(const vector<int>& v)
{
	int* p;
	cudaMalloc(&p, v.size() * sizeof(int));
	cudaMemcpy(p, v.data(), v.size() * sizeof(int), cudaMemcpyHostToDevice);
	return p;
}

int main()
{
	int n, m;
	cin >> n >> m;
	vector<vector<int>> adj(n);
	for (int a, b; m-- && cin >> a >> b;) { adj[a].push_back(b); adj[b].push_back(a); }
	vector<int> firstEdge{0}, target, level(n, -1);
	for (auto& list : adj) { target.insert(target.end(), list.begin(), list.end()); firstEdge.push_back(target.size()); }
	level[0] = 0;

	int *dFirst = upload(firstEdge), *dTarget = upload(target), *dLevel = upload(level), *dMore = upload({0});
	bool *dFrontier, *dNext;
	cudaMalloc(&dFrontier, n);
	cudaMalloc(&dNext, n);
	cudaMemset(dFrontier, 0, n);
	cudaMemset(dFrontier, 1, 1);
	int depth = 0;
	for (int more = 1; more; swap(dFrontier, dNext))
	{
		cudaMemset(dNext, 0, n);
		cudaMemset(dMore, 0, sizeof(int));
		expand<<<(n + 7) / 8, 8>>>(n, dFirst, dTarget, dFrontier, dNext, dLevel, ++depth, dMore);
		cudaMemcpy(&more, dMore, sizeof(int), cudaMemcpyDeviceToHost);
	}
	cudaMemcpy(&level[0], dLevel, n * sizeof(int), cudaMemcpyDeviceToHost);
	cout << depth << " rounds" << endl;
	for (int v = 0; v < n; ++v)
		if (level[v] < 0) cout << v << ": unreachable" << endl;
		else cout << v << ": " << level[v] << endl;
	return 0;
}
