#include "gpu/findings/verdict.h"

#include <gmock/gmock.h>

#include "tests/support/kernels.h"

namespace gridlens::findings {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Findings : public testing::Test {
protected:
    Findings() {
        job_.buffers = {test::floats("a", {200}), test::floats("c", {10, 20})};
        add_launch({{3, 2}, {8, 6}});
    }

    LaunchSummary& add_launch(LaunchShape shape) {
        job_.launches.push_back({"k", shape});
        return record_.launches.emplace_back(LaunchSummary{.refusal = refusal_of(shape), .buffers = {{}, {}}});
    }

    Finding only_finding() const {
        const std::vector<Finding> findings = verdict_of(job_, record_).findings;
        EXPECT_EQ(findings.size(), 1U);
        return findings.at(0);
    }

    Finding finding_for(const Fault& fault) {
        record_.launches[0].faults = {fault};
        return only_finding();
    }

    Job job_;
    Record record_;
};

TEST_F(Findings, OutOfBoundsSaysWhoWhereAndWhatAGpuDoes) {
    Fault fault{
        .buffer = 1, .array = "c", .array_elements = 200, .elements = 44, .index = 200, .thread = 213, .line = 6};
    const Finding finding = finding_for(fault);
    EXPECT_EQ(finding.title, "44 indices are outside the array `c`");
    EXPECT_EQ(finding.message,
              "Thread (5, 2) of block (1, 1) writes c[200] on line 6, but `c` has 200 elements. Gridlens blocked it. A "
              "real GPU may silently corrupt memory.");
    EXPECT_EQ(std::tie(finding.severity, finding.elements, finding.buffer, finding.index, finding.thread),
              std::tuple(Severity::Error, 44U, 1U, 200, 213U));

    fault.elements = 1;
    fault.index = -1;
    fault.operation = Operation::Read;
    EXPECT_EQ(finding_for(fault).title, "1 index is outside the array `c`");
    EXPECT_THAT(finding_for(fault).message, HasSubstr("reads c[-1] on line 6, but `c` starts at index 0."));
    EXPECT_THAT(finding_for({}).message, HasSubstr("through a pointer that is not into any array."));
}

TEST_F(Findings, ARaceOfEqualValuesIsOnlyAWarning) {
    Fault fault{
        .kind = FindingKind::WriteRace, .array = "c", .elements = 1, .index = 2, .thread = 2, .other_thread = 8};
    EXPECT_EQ(finding_for(fault).severity, Severity::Error);
    EXPECT_THAT(finding_for(fault).title, testing::StartsWith("1 element of `c` is written"));
    EXPECT_THAT(finding_for(fault).message,
                HasSubstr("Thread (2, 0) of block (0, 0) and thread (0, 1) of block (0, 0) both write c[2]."));
    fault.values_differ = false;
    EXPECT_EQ(finding_for(fault).severity, Severity::Warning);
}

TEST_F(Findings, OtherFaultsNameTheirCause) {
    EXPECT_THAT(finding_for({.kind = FindingKind::Assertion, .detail = "n > 0"}).message, HasSubstr("check: n > 0."));
    EXPECT_THAT(finding_for({.kind = FindingKind::Misaligned}).message, HasSubstr("cudaErrorMisalignedAddress"));
    EXPECT_THAT(finding_for({.kind = FindingKind::NoProgress}).message, HasSubstr("Gridlens stopped"));
}

TEST_F(Findings, ARefusalSaysWhichLimitAndWhatCudaAnswers) {
    add_launch({{1}, {1025}});
    add_launch({{1}, {1}, 50000});
    const std::vector<Finding> findings = verdict_of(job_, record_).findings;
    EXPECT_THAT(findings.at(0).message,
                testing::AllOf(HasSubstr("limit is 1,024"), HasSubstr("cudaErrorInvalidValue"),
                               HasSubstr("cudaErrorInvalidConfiguration"), HasSubstr("cudaGetLastError()")));
    EXPECT_THAT(findings.at(1).message, Not(HasSubstr("cudaErrorInvalidConfiguration")));
}

TEST_F(Findings, ComeByLaunchWithErrorsFirst) {
    record_.launches[0].faults = {{.kind = FindingKind::WriteRace, .values_differ = false},
                                  {.kind = FindingKind::Misaligned}};
    add_launch({}).faults = {{}};
    std::vector<std::string_view> kinds;
    for (const Finding& finding : verdict_of(job_, record_).findings) kinds.push_back(name_of(finding.kind));
    EXPECT_THAT(kinds, ElementsAre("misaligned", "write-race", "out-of-bounds"));
}

TEST_F(Findings, NamesReadBackAndGapsAreOwnedUpTo) {
    for (const std::string& name : checks_of(record_)) EXPECT_EQ(name_of(finding_kind_named(name).value()), name);
    EXPECT_FALSE(finding_kind_named("race"));
    EXPECT_THAT(not_checked(record_), Not(HasSubstr("races")));
    EXPECT_THAT(checks_of(record_), Contains("read-write-race"));
    record_.all_checked = false;
    EXPECT_THAT(checks_of(record_), Not(Contains("read-write-race")));
    EXPECT_THAT(not_checked(record_), HasSubstr("races"));
}

}  // namespace
}  // namespace gridlens::findings
