#include <gmock/gmock.h>

#include "gpu/ptx/parse.h"
#include "gpu/ptx/print.h"
#include "tests/support/kernels.h"

namespace gridlens::ptx {
namespace {

TEST(RoundTrip, KeepsACompiledKernel) {
    const auto program = test::program("__global__ void k(int* c) { assert(c); c[0] = printf(\"%d\", 1); }");
    EXPECT_EQ(test::entry(*program, "k"), "_Z1kPi");
    EXPECT_NE(program->module.user_file, 0U);
    EXPECT_EQ(parse(print(program->module)).functions, program->module.functions);
}

}  // namespace
}  // namespace gridlens::ptx
