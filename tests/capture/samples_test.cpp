// Every program in tests/data prints what a real GPU printed, and every mistake there is found.
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <functional>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "app/run/host_captured.h"
#include "gpu/base/text.h"
#include "gpu/capture/format/file.h"
#include "gpu/model/host_schedule.h"
#include "gpu/platform/files.h"
#include "tests/capture/programs.h"
#include "tests/capture/samples.h"

namespace gridlens::test {
namespace {

namespace fs = std::filesystem;
using capture::Ending;
using testing::HasSubstr;
using testing::IsEmpty;

std::string text_if_any(const fs::path& path) { return fs::exists(path) ? read_file(path) : ""; }

using Program = testing::TestWithParam<std::string>;

TEST_P(Program, PrintsWhatAGpuDid) {
    const fs::path stem = sample("programs", GetParam());
    const auto beside = [&stem](const char* extension) { return fs::path(stem) += extension; };
    capture::RunOptions options = {.input = text_if_any(beside(".in")), .kept_bytes = 0};
    std::istringstream words(text_if_any(beside(".args")));
    for (std::string word; words >> word;) options.arguments.push_back(word);
    const capture::Capture run = captured_file(fs::is_directory(stem) ? stem : beside(".cu"), options);
    EXPECT_EQ(run.output, read_file(beside(".out")));
    EXPECT_EQ(run.ending, Ending{}) << run.ending.message;
    const bool provokes_errors = GetParam().starts_with("api-") && GetParam() != "api-printf-order";
    EXPECT_EQ(run.findings.empty(), !provokes_errors) << testing::PrintToString(finding_texts(run));

    Control control;
    const model::host::Program calls =
        run::captured_host_calls(capture::read_capture(capture::file_bytes(run), "run"), control);
    const auto mistakes = schedule_of(calls, {}, control).mistakes;
    EXPECT_EQ(mistakes.empty(), !provokes_errors) << testing::PrintToString(mistakes);
}
INSTANTIATE_TEST_SUITE_P(All, Program, testing::ValuesIn(samples_with("programs", ".out")), sample_name);

/// Most of nvcc's time goes to its own headers, so the mistakes are built as one program, each in a namespace of its
/// own. Its argument chooses which one runs.
std::unique_ptr<compile::Executable> built_together(const std::vector<std::string>& names, std::string_view ending) {
    std::set<std::string> includes = {"#include <cstdlib>"};
    std::string programs, mains;
    for (std::size_t number = 0; number < names.size(); ++number) {
        std::string text, undefines;
        for (const std::string& line :
             split(read_file(sample("mistakes", names[number] + std::string(ending))), '\n')) {
            if (line.starts_with("#include")) includes.insert(line);
            if (line.starts_with("#define")) undefines += "#undef " + split(line, ' ').at(1) + "\n";
            if (!line.starts_with("#include")) text += line + "\n";
        }
        text.insert(text.rfind('}'), "return 0;");
        programs += fmt::format("namespace program{} {{\n{}}}\n{}", number, text, undefines);
        mains += fmt::format("program{}::main, ", number);
    }
    const std::string source =
        fmt::format("{}\n{}int (*mains[])() = {{{}}};\nint main(int, char** argv) {{ return mains[atoi(argv[1])](); }}",
                    fmt::join(includes, "\n"), programs, mains);
    Control control;
    return capture::build_program({.sources = {{"mistakes.cu", source}}}, control);
}

/// Runs each mistake, or each one's twin, and hands its name and its capture to `check`.
void for_each_mistake(std::string_view ending, capture::RunOptions options,
                      const std::function<void(const std::string&, const capture::Capture&)>& check) {
    const std::vector<std::string> names = samples_with("mistakes", ".bug.cu");
    ASSERT_FALSE(names.empty());
    const auto program = built_together(names, ending);
    options.input = "";
    for (std::size_t number = 0; number < names.size(); ++number) {
        SCOPED_TRACE(names[number]);
        Control control;
        options.arguments = {std::to_string(number)};
        check(names[number], capture::run_program(*program, options, control));
    }
}

void expect_finding(const capture::Capture& bug, const nlohmann::json& wanted) {
    u64 found = 0, elements = 0;
    for (const capture::ProgramFinding& each : bug.findings) {
        const findings::Finding& finding = each.finding;
        if (wanted["kind"] != findings::name_of(finding.kind)) continue;
        if (wanted.contains("space") && (!finding.space || wanted["space"] != findings::name_of(*finding.space)))
            continue;
        ++found;
        elements += finding.elements;
    }
    EXPECT_TRUE(found != 0 && elements == wanted.value("elements", elements))
        << wanted << " but " << elements << " in " << testing::PrintToString(finding_texts(bug));
}

TEST(Mistakes, AreFound) {
    const auto expected = nlohmann::json::parse(read_file(sample("mistakes", "expected.json")));
    for_each_mistake(".bug.cu", {.loop_budget = 1 << 20}, [&](const std::string& name, const capture::Capture& bug) {
        EXPECT_FALSE(expected.at(name).at("findings").empty());
        for (const nlohmann::json& wanted : expected.at(name).at("findings")) expect_finding(bug, wanted);
    });
}

TEST(Mistakes, HaveCleanTwins) {
    for_each_mistake(".ok.cu", {}, [](const std::string& name, const capture::Capture& twin) {
        EXPECT_EQ(twin.output, read_file(sample("mistakes", name + ".ok.out")));
        EXPECT_THAT(finding_texts(twin), IsEmpty());
    });
}

using Refused = testing::TestWithParam<std::string>;

TEST_P(Refused, IsRefusedByName) {
    const std::map<std::string, std::string> names = {
        {"cublas", "cuBLAS"},         {"cufft", "cuFFT"},
        {"driver-api", "driver API"}, {"dynamic-parallelism", "dynamic parallelism"},
        {"graph", "CUDA graphs"},     {"surface", "surfaces"},
        {"texture", "textures"},      {"wmma", "tensor cores"}};
    std::string refusal;
    try {
        const Ending ending = captured_file(sample("refused", GetParam() + ".cu")).ending;
        if (ending.kind == Ending::Kind::Refused) refusal = ending.message;
    } catch (const Unsupported& error) {
        refusal = error.what();
    }
    EXPECT_THAT(refusal, HasSubstr(names.at(GetParam())));
}
INSTANTIATE_TEST_SUITE_P(All, Refused, testing::ValuesIn(samples_with("refused", ".cu")), sample_name);

}  // namespace
}  // namespace gridlens::test
