// Kernel files that include what is not there, or need -I, -D or a newer GPU.
#include "app/native/open.h"
#include "app/scene_file/scene_file.h"
#include "gpu/compile/compiler.h"
#include "tests/app/command_line.h"

namespace gridlens::test::published_headers {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

const std::string twice =
    "__global__ void twice(float* x, int n) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) x[i] *= 2; }\n";

Answer inspect(const std::filesystem::path& file, Arguments options = {}) {
    use_build_cache();
    options.insert(options.begin(), {"inspect", file});
    return run_gridlens(options);
}

TEST(MissingHeaders, AreSetAsideWithTheHostCodeThatNeedsThem) {
    const Scratch folder;
    folder.write("common/util.h", R"(#include <absent/blas.h>
inline void check(blasStatus_t status) { blasReport(status); }
struct Handle { blasHandle_t handle; };
__device__ inline float doubled(float x) { return 2 * x; }
)");
    const auto file = folder.write("src/k.cu", R"(#include "../common/util.h"
#include <absent/tensor.h>
using namespace tensors;
using Tensor = tensors::Tensor;
namespace ops {
__global__ void twice(float* x, int64_t n) { if (threadIdx.x < n) x[threadIdx.x] = min(doubled(x[threadIdx.x]), FLT_MAX); }
Tensor run(Tensor x) {
    DISPATCH(x.type(), [&] { twice<<<1, 32>>>(x.data<scalar_t>(), 3); });
}
}
MODULE(name, m) { m.def("run", &ops::run); }
)");
    const Answer answer = inspect(file, {"--report", "-"});
    ASSERT_EQ(answer.status, 0) << answer.err;
    EXPECT_EQ(answer.json()["missing_headers"], Json({"absent/blas.h", "absent/tensor.h"}));
    EXPECT_EQ(answer.json()["set_aside"], Json({2, 3, 4, 7, 8, 9, 11}));
    EXPECT_THAT(answer.err, AllOf(HasSubstr("The headers absent/blas.h and absent/tensor.h cannot be found"),
                                  HasSubstr("in lines 3-4, 7-9 and in util.h")));
}

TEST(MissingHeaders, AreNamedWhereAKernelNeedsThemAndUsedOnceTheyAreThere) {
    const Scratch folder;
    const auto file =
        folder.write("k.cu", "#include \"solve.h\"\ntypedef real_t real;\n" + with(twice, "float", "real"));
    const Answer answer = inspect(file);
    EXPECT_EQ(answer.status, 2);
    EXPECT_THAT(answer.err, HasSubstr("k.cu(2): error: identifier \"real_t\" is undefined. Check the spelling. The "
                                      "name may also come from solve.h, which cannot be found"));

    folder.write("k.cu", "#include \"solve.h\"\n" + twice);
    EXPECT_THAT(inspect(file).out, HasSubstr("solve.h cannot be found"));
    folder.write("solve.h", "#error found\n");
    EXPECT_THAT(inspect(file).err, HasSubstr("#error found"));
}

TEST(MissingHeaders, DoNotHideAMistakeInAKernel) {
    const Scratch folder;
    const Answer slip = inspect(folder.write("k.cu", "#include <solve.h>\n\n" + with(twice, "2;", "2")));
    EXPECT_EQ(slip.status, 2);
    EXPECT_THAT(slip.err, AllOf(HasSubstr("k.cu(3): error: expected a \";\"\n"), Not(HasSubstr("may also come"))));

    const Answer overrun =
        inspect(folder.write("k.cu", "#include <solve.h>\n\n" + with(twice, "< n", "<= n")), {"--report", "-"});
    ASSERT_EQ(overrun.status, 1) << overrun.err;
    EXPECT_EQ(overrun.json()["findings"][0]["line"], 3);
}

TEST(StandardNames, NeedNoInclude) {
    const Scratch folder;
    const Answer answer = inspect(folder.write("k.cuh", with(twice, "float", "uint8_t")));
    EXPECT_EQ(answer.status, 0) << answer.err;
}

TEST(IncludeFoldersAndDefines, ShapeTheProposalAndStayWithASavedScene) {
    const Scratch folder;
    folder.write("include/factor.h", "constexpr float factor = FACTOR;\n");
    const auto file = folder.write("src/k.cu", R"(#include <factor.h>
#ifndef TILE
#define TILE 32
#endif
__global__ void scale(float* x) {
    __shared__ float tile[TILE];
    tile[threadIdx.x] = x[threadIdx.x];
    __syncthreads();
    x[threadIdx.x] = factor * tile[TILE - 1 - threadIdx.x];
}
)");
    const native::SourceChoice choice = {{folder.path() / "include"}, {"TILE=24", "FACTOR=3"}};
    const Answer answer =
        inspect(file, {"-I", choice.include_folders[0], "-DTILE=24", "-D", "FACTOR=3", "--report", "-"});
    ASSERT_EQ(answer.status, 0) << answer.err;
    EXPECT_EQ(answer.json()["launches"][0]["block"][0], 24);

    const scene::Scene scene = native::open_scene(file, choice);
    const auto saved = folder.write("src/k.toml", scene_file::text(scene, scene.deck, file.parent_path()));
    std::filesystem::remove(folder.path() / "include/factor.h");
    const Answer reopened = inspect(saved, {"--report", "-"});
    ASSERT_EQ(reopened.status, 0) << reopened.err;
    EXPECT_EQ(reopened.json()["launches"], answer.json()["launches"]);

    EXPECT_THAT(inspect(file, {"-I", "nowhere"}).err, HasSubstr("-I: nowhere is not a folder"));
    EXPECT_THAT(inspect("vector-add", {"-Dn=3"}).err, HasSubstr("Use --set n=VALUE"));
}

TEST(NewerGpus, AreCompiledForOnlyWhereTheCodeNeedsThem) {
    const Scratch cache;
    Control control;
    const auto ptx_of = [&](const std::string& body) {
        return compile::to_ptx({.text = "__global__ void k(unsigned* a) {\n" + body + "\n}\n"}, cache.path(), control);
    };
    EXPECT_THAT(ptx_of("*a = 1;"), HasSubstr(".target sm_75"));
    EXPECT_THAT(ptx_of("*a = __reduce_add_sync(~0u, 1u);"), HasSubstr(".target sm_80"));
    EXPECT_THAT(ptx_of("asm(\"cp.async.commit_group;\");"), HasSubstr(".target sm_80"));
    EXPECT_THAT(ptx_of("atomicAdd((float2*)a, float2{1, 1});"), HasSubstr(".target sm_90"));
    EXPECT_THAT(ptx_of("#if __CUDA_ARCH__ >= 900\n*a = 1;\n#endif"), HasSubstr(".target sm_90"));
    EXPECT_THAT(complaint([&] { ptx_of("*a = __reduce_add_sync(~0u, 1u);\n*a = slip;"); }),
                AllOf(HasSubstr("(3): error: identifier \"slip\""), Not(HasSubstr("(2)"))));
}

}  // namespace
}  // namespace gridlens::test::published_headers
