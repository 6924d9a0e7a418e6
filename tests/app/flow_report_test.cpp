// `inspect --element` and `inspect --block`.
#include <gmock/gmock.h>

#include <fstream>

#include "tests/app/command_line.h"

namespace gridlens::test {
namespace {

std::string flow_scene(const std::string& name) { return source_folder() / "tests/data/flow" / (name + ".toml"); }

TEST(FlowReport, HasTheEnumeratedSourcesAndFootprints) {
    const Json cases = Json::parse(std::ifstream(source_folder() / "tests/data/flow/expected.json"));
    ASSERT_EQ(cases.size(), 6);
    for (const auto& [name, expected] : cases.items()) {
        SCOPED_TRACE(name);
        Arguments arguments = {"inspect", flow_scene(name), "--element", expected["element"], "--report", "-"};
        if (expected.contains("footprint"))
            arguments.insert(arguments.end(), {"--block", expected["footprint"]["block"]});
        const Json report = run_gridlens(arguments).json();
        EXPECT_EQ(report["element"]["sources"], expected["sources"]);
        EXPECT_EQ(report.contains("footprint"), expected.contains("footprint"));
        if (!expected.contains("footprint")) continue;
        EXPECT_EQ(report["footprint"]["read"], expected["footprint"]["read"]);
        EXPECT_EQ(report["footprint"]["written"], expected["footprint"]["written"]);
    }
}

TEST(FlowReport, GivesAnElementsValueAndSaysItsSourcesInWords) {
    const Json report =
        run_gridlens({"inspect", flow_scene("transpose"), "--element", "out[9][2]", "--report", "-"}).json();
    EXPECT_EQ(report["element"],
              Json::parse(R"({"buffer": "out", "index": 74, "value": 33, "sources": {"in": [33]}})"));
    EXPECT_THAT(run_gridlens({"inspect", flow_scene("tiled-product"), "--element", "c[46]"}).out,
                testing::HasSubstr("  8 elements of a: 40 to 47\n  8 elements of b: 6 to 62 in steps of 8\n"));
    EXPECT_THAT(run_gridlens({"inspect", flow_scene("halo"), "--element", "weight[1][1]"}).out,
                testing::HasSubstr("weight[4] = 4. This launch does not write it."));
}

TEST(FlowReport, RefusesAnElementThatIsNotThereAfterTheLaunch) {
    for (const char* element : {"sa[1][1]", "c[64]", "c[-1]", "d[0]", "c["}) {
        const Answer answer = run_gridlens({"inspect", flow_scene("tiled-product"), "--element", element});
        EXPECT_EQ(answer.status, 2) << element;
        EXPECT_THAT(answer.err, testing::HasSubstr(std::string(1, element[0]))) << element;
    }
}

}  // namespace
}  // namespace gridlens::test
