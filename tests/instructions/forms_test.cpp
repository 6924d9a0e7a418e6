// Each form of each instruction, in the simulator and as a GPU answered it.
#include <gtest/gtest.h>

#include <set>

#include "gpu/base/text.h"
#include "gpu/sim/ops/opcodes.h"
#include "tests/instructions/answers.h"
#include "tests/instructions/forms.h"

namespace gridlens::test {
namespace {

class Instructions : public testing::TestWithParam<std::string> {};

TEST_P(Instructions, AnswerAsAGpuDoes) {
    compare_with_gpu(GetParam(), trials_of(instruction_table().at(GetParam())), Build::Native);
}

TEST_P(Instructions, AnswerAsAGpuDoesInWasm) {
    compare_with_gpu(GetParam(), trials_of(instruction_table().at(GetParam())), Build::Wasm);
}

INSTANTIATE_TEST_SUITE_P(, Instructions,
                         testing::Values("integers", "floats", "comparisons", "conversions", "memory", "cooperation"),
                         [](const auto& family) { return family.param; });

TEST(InstructionTable, HasEveryOpcodeThatTheSimulatorRuns) {
    // These two end the launch on a GPU, so it has no answer to them.
    std::set<std::string> tried = {"trap", "brkpt"};
    for (const auto& [family, table] : instruction_table()) {
        for (const Trial& trial : trials_of(table)) {
            for (const std::string& word : split(trial.name, ' ')) tried.insert(word.substr(0, word.find('.')));
        }
    }
    for (const std::string_view opcode : sim::known_opcodes())
        EXPECT_TRUE(tried.contains(std::string(opcode))) << opcode;
}

}  // namespace
}  // namespace gridlens::test
