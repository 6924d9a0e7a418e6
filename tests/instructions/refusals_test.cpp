// What is out of reach is refused by name and line, and leaves the other kernels of its file alone.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "gpu/base/text.h"
#include "gpu/platform/files.h"
#include "gpu/ptx/parse.h"
#include "gpu/sim/simulator.h"
#include "tests/support/folders.h"
#include "tests/support/kernels.h"

extern "C" const char refused_90_ptx[];

namespace gridlens::test {
namespace {

TEST(Refusals, NameTheFeatureAndTheLine) {
    auto program = std::make_shared<ptx::Program>(ptx::Program{ptx::parse(refused_90_ptx, "refused.cu")});
    program->debug = ptx::read_debug_info(program->module);
    const auto run = [&program](const std::string& kernel) {
        Control control;
        return sim::run({program, {floats("out", {256}, Fill::Zeros)}, {{kernel, {{1}, {1}}, {pointer(0)}}}}, control);
    };
    EXPECT_EQ(run("plain").cells.values[0]->cell<float>(0), 7);

    const auto lines = split(read_file(source_folder() / "tests/data/device_code/refused.cu"), '\n');
    std::string kernel;
    std::ptrdiff_t refused = 0;
    for (std::size_t at = 0; at < lines.size(); ++at) {
        const std::string& line = lines[at];
        if (line.starts_with("KERNEL(")) kernel = line.substr(7, line.find(')') - 7);
        const std::size_t comment = line.find("  // ");
        if (comment == std::string::npos) continue;
        const std::string expected = fmt::format("Line {} needs {}", at + 1, line.substr(comment + 5));
        EXPECT_THAT([&] { run(kernel); }, testing::ThrowsMessage<Unsupported>(testing::StartsWith(expected)));
        ++refused;
    }
    EXPECT_EQ(refused + 1, std::ranges::count(program->module.functions, true, &ptx::Function::is_kernel));
}

}  // namespace
}  // namespace gridlens::test
