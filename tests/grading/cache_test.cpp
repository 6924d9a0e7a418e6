#include "gpu/platform/files.h"
#include "tests/grading/course.h"

namespace gridlens::test {
namespace {

TEST_F(Course, OnlyItsOwnerCanEnterTheCache) {
    namespace fs = std::filesystem;
    const std::string kernel = folder.write("k.cu", "__global__ void k(int* x) { x[threadIdx.x] = 1; }");
    const std::string before = environment("XDG_CACHE_HOME");
    fs::create_directories(in("old/gridlens/ptx"));
    fs::permissions(in("old/gridlens"), fs::perms::all);
    for (const std::string home : {"new", "old"}) {
        ::setenv("XDG_CACHE_HOME", in(home).c_str(), 1);
        run_gridlens({"inspect", kernel});
        EXPECT_FALSE(fs::is_empty(in(home + "/gridlens/ptx")));
        EXPECT_EQ(fs::status(in(home + "/gridlens")).permissions(), fs::perms::owner_all) << home;
    }
    ::setenv("XDG_CACHE_HOME", before.c_str(), 1);
}

}  // namespace
}  // namespace gridlens::test
