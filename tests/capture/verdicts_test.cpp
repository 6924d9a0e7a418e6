// Each program in tests/data/verdicts gets its verdict. docs/testing.md describes the files.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "app/cli/capture.h"
#include "gpu/base/text.h"
#include "tests/capture/programs.h"
#include "tests/capture/samples.h"

namespace gridlens::test {
namespace {

using testing::ContainsRegex;
using testing::IsEmpty;

capture::Capture verdict_run(const std::string& file) {
    return captured_file(sample("verdicts", file), {.kept_bytes = 0});
}

/// From the program's own `// Expect: KIND REGEX` line, or else from expected.json.
nlohmann::json expectation_of(const std::string& name) {
    constexpr std::string_view opening = "// Expect: ";
    for (const std::string& line : split(read_file(sample("verdicts", name + ".bug.cu")), '\n')) {
        if (!line.starts_with(opening)) continue;
        const std::size_t blank = std::min(line.find(' ', opening.size()), line.size());
        const std::string kind = line.substr(opening.size(), blank - opening.size());
        return {{"kind", kind}, {"note_is_enough", kind == "note"}, {"says", trimmed(line.substr(blank))}};
    }
    return nlohmann::json::parse(read_file(sample("verdicts", "expected.json"))).at(name);
}

/// The notes that the corrected twin, if there is one, does not get.
std::string notes_of_its_own(const std::string& name, const capture::Capture& bug) {
    std::vector<findings::Note> usual;
    if (std::filesystem::exists(sample("verdicts", name + ".ok.cu"))) usual = verdict_run(name + ".ok.cu").notes;
    std::string text;
    for (const findings::Note& note : bug.notes) {
        if (std::ranges::count(usual, note.text, &findings::Note::text) == 0) text += note.text + '\n';
    }
    return text;
}

using CorrectProgram = testing::TestWithParam<std::string>;

TEST_P(CorrectProgram, PrintsWhatAGpuDidAndPasses) {
    const capture::Capture run = verdict_run(GetParam() + ".ok.cu");
    EXPECT_THAT(finding_texts(run), IsEmpty());
    EXPECT_EQ(cli::capture_status(run, {}), 0) << run.ending.message;
    EXPECT_EQ(run.output, read_file(sample("verdicts", GetParam() + ".ok.out")));
}
INSTANTIATE_TEST_SUITE_P(Verdicts, CorrectProgram, testing::ValuesIn(samples_with("verdicts", ".ok.cu")), sample_name);

using FaultyProgram = testing::TestWithParam<std::string>;

TEST_P(FaultyProgram, IsReported) {
    const nlohmann::json expected = expectation_of(GetParam());
    if (expected.value("status", 1) == 2) {
        EXPECT_THROW(verdict_run(GetParam() + ".bug.cu"), BadInput);
        return;
    }
    const capture::Capture run = verdict_run(GetParam() + ".bug.cu");
    std::string said;
    if (run.findings.empty() && expected.value("note_is_enough", false)) {
        said = notes_of_its_own(GetParam(), run);
    } else {
        EXPECT_EQ(cli::capture_status(run, {}), 1) << run.ending.message;
        EXPECT_GE(run.findings.size(), expected.value("findings", 1U));
        for (const std::string& text : finding_texts(run)) {
            if (text.starts_with(expected.value("kind", ""))) said += text + '\n';
        }
    }
    EXPECT_NE(said, "") << testing::PrintToString(finding_texts(run));
    EXPECT_THAT(said, ContainsRegex("(" + expected.value("says", "") + ").?"));
}
INSTANTIATE_TEST_SUITE_P(Verdicts, FaultyProgram, testing::ValuesIn(samples_with("verdicts", ".bug.cu")), sample_name);

}  // namespace
}  // namespace gridlens::test
