// Objects that live in unified memory, passed to kernels by reference and through links.
#include <cstdio>
#include <cstring>

struct Unified {
  void *operator new(size_t bytes) { void *p; cudaMallocManaged(&p, bytes); return p; }
  void operator delete(void *p) { cudaDeviceSynchronize(); cudaFree(p); }
};

class Text : public Unified {
  int length_;
  char *chars_;
public:
  Text(const char *s) : length_(strlen(s)) { cudaMallocManaged(&chars_, length_ + 1); strcpy(chars_, s); }
  ~Text() { cudaFree(chars_); }
  __host__ __device__ int length() const { return length_; }
  __host__ __device__ char &operator[](int i) { return chars_[i]; }
  const char *c_str() const { return chars_; }
};

struct Node : Unified {
  Node(int v, Node *n) : value(v), next(n) {}
  int value;
  Node *next;
};

__managed__ int changed = 0;
__device__ __managed__ long totals[3];

__global__ void Shout(Text &text) {
  int i = threadIdx.x;
  if (i <= text.length() && text[i] >= 'a' && text[i] <= 'z') {
    text[i] -= 32;
    atomicAdd(&changed, 1);
  }
}

__global__ void Moments(const Node *head) {
  long sum = 0;
  for (const Node *n = head; n; n = n->next) {
    long term = 1;
    for (int k = 0; k < threadIdx.x; k++) term *= n->value;
    sum += term;
  }
  totals[threadIdx.x] = sum;
}

int main() {
  Text *text = new Text("One pointer, 2 processors");
  Shout<<<1, 64>>>(*text);
  cudaDeviceSynchronize();
  printf("%s (%d changed)\n", text->c_str(), changed);
  delete text;

  Node *head = nullptr;
  for (int v = 1; v <= 9; v++) head = new Node(v, head);
  Moments<<<1, 3>>>(head);
  cudaDeviceSynchronize();
  printf("count %ld, sum %ld, squares %ld\n", totals[0], totals[1], totals[2]);
  while (head) { Node *next = head->next; delete head; head = next; }
}
