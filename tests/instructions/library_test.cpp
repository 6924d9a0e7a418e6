// Whole kernels of tests/data/device_code, compiled with -G, in the simulator and as a GPU answered them.
#include <gmock/gmock.h>

#include <map>

#include "gpu/base/text.h"
#include "gpu/ptx/parse.h"
#include "tests/instructions/answers.h"

extern "C" const char maths_75_ptx[], language_75_ptx[], halves_75_ptx[], halves_90_ptx[], together_75_ptx[],
    together_90_ptx[];

namespace gridlens::test {
namespace {

const std::map<std::string, const char*> compiled = {
    {"maths_75", maths_75_ptx},   {"language_75", language_75_ptx}, {"halves_75", halves_75_ptx},
    {"halves_90", halves_90_ptx}, {"together_75", together_75_ptx}, {"together_90", together_90_ptx}};

/// A name starts with the type of the operands. Before that, "near_" marks a function that is built on approximate
/// instructions, and "rough_" an intrinsic that is little more than one.
Trial trial_named(const std::string& name, const std::shared_ptr<const std::string>& ptx) {
    static const std::map<std::string, Kind> kinds = {
        {"int", Kind::Int32},     {"long", Kind::Int64},    {"float", Kind::Float},
        {"double", Kind::Double}, {"half", Kind::Half},     {"half2", Kind::Half2},
        {"brain", Kind::Brain},   {"brain2", Kind::Brain2}, {"prints", Kind::Int32}};
    const std::vector<std::string> words = split(name, '_');
    const bool rough = words[0] == "rough", exact = !rough && words[0] != "near";
    const Kind kind = rough ? Kind::Angle : kinds.at(words[exact ? 0 : 1]);
    if (exact) return {name, ptx, name, {kind, kind, kind}, {Kind::Int64}, 4 * cases_in_a_block};
    const Tolerance tolerance = rough ? Tolerance{32, 1e-6} : Tolerance{format_of(kind)->bits() == 16 ? 1U : 4U};
    return {name, ptx, name, {kind, kind, kind}, {kind}, cases_in_a_block, tolerance};
}

std::vector<Trial> trials_in(const std::string& file) {
    const auto ptx = std::make_shared<const std::string>(compiled.at(file));
    std::vector<Trial> trials;
    for (const ptx::Function& function : ptx::parse(*ptx).functions) {
        if (function.is_kernel) trials.push_back(trial_named(function.name, ptx));
    }
    return trials;
}

class DeviceCode : public testing::TestWithParam<std::string> {};

TEST_P(DeviceCode, AnswersAsAGpuDoes) { compare_with_gpu(GetParam(), trials_in(GetParam()), Build::Native); }

TEST_P(DeviceCode, AnswersAsAGpuDoesInWasm) { compare_with_gpu(GetParam(), trials_in(GetParam()), Build::Wasm); }

INSTANTIATE_TEST_SUITE_P(, DeviceCode,
                         testing::Values("maths_75", "language_75", "halves_75", "halves_90", "together_75",
                                         "together_90"),
                         [](const auto& file) { return file.param; });

}  // namespace
}  // namespace gridlens::test
