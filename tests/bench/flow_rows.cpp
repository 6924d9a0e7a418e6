// From selecting an element of a product to the arrays view's diagram, with nothing kept from an earlier selection.
#include <fmt/format.h>

#include "app/native/tools.h"
#include "app/run/runner.h"
#include "app/views/diagram.h"
#include "tests/bench/rows.h"

namespace gridlens::bench {
namespace {
namespace following {

constexpr std::string_view product_text = R"(
code = '''
__global__ void plain(const float* a, const float* b, float* c, int n) {
  int col = blockIdx.x * 16 + threadIdx.x, row = blockIdx.y * 16 + threadIdx.y;
  float sum = 0;
  for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + col];
  c[row * n + col] = sum;
}
template <int T>
__global__ void tiled(const float* a, const float* b, float* c, int n) {
  __shared__ float sa[T][T], sb[T][T];
  int x = threadIdx.x, y = threadIdx.y, col = blockIdx.x * T + x, row = blockIdx.y * T + y;
  float sum = 0;
  for (int m = 0; m < n; m += T) {
    sa[y][x] = a[row * n + m + x];
    sb[y][x] = b[(m + y) * n + col];
    __syncthreads();
    for (int k = 0; k < T; k++) sum += sa[y][k] * sb[k][x];
    __syncthreads();
  }
  c[row * n + col] = sum;
}
template __global__ void tiled<16>(const float*, const float*, float*, int);
template __global__ void tiled<32>(const float*, const float*, float*, int);'''
[buffers]
a = { shape = [1024, 1024], fill = "random" }
b = { shape = [1024, 1024], fill = "random" }
c = { shape = [1024, 1024] }
[[launch]]
args = ["a", "b", "c", 1024]
)";

Samples selection_times(std::string_view kernel, int tile) {
    const std::string text = fmt::format("{0}kernel = '{1}'\ngrid = [{2}, {2}]\nblock = [{3}, {3}]\n", product_text,
                                         kernel, 1024 / tile, tile);
    const auto scene = std::make_shared<scene::Scene>(scene::parse_scene(text, "product", {}));
    scene::State state = scene->deck.current.state;
    Control control;
    const auto outcome = run::Runner(native::tools()).run(scene, state.setup, control);
    state.view.kind = scene::ViewKind::Arrays;
    state.selection = {.element = 0, .array = "c"};
    return timed(9, [&] {
        state.selection.element = state.selection.element.value_or(0) + 100'003;
        views::ViewCache cache;
        views::make_diagram(run::bare_frame(outcome, state), cache, control);
    });
}

const bool added = add_rows({
    {"flow/plain", "select an element of a 1024 x 1024 product", [] { return selection_times("plain", 16); },
     at_most(100)},
    {"flow/tiled", "the same in tiles of 16 x 16", [] { return selection_times("tiled<16>", 16); }, at_most(100)},
    {"flow/tiled-32", "the same in tiles of 32 x 32", [] { return selection_times("tiled<32>", 32); }, at_most(100)},
});

}  // namespace following
}  // namespace
}  // namespace gridlens::bench
