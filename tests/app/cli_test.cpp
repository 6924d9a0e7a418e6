#include "gpu/sim/replay/replay.h"
#include "tests/app/command_line.h"

namespace gridlens::test {
namespace {

using Row = std::map<std::string, std::string>;
using testing::AllOf;
using testing::HasSubstr;

u32 number(const Row& row, const std::string& column) { return static_cast<u32>(std::stoul(row.at(column))); }

Dim3 triple(const Row& row, const std::string& name) {
    return {number(row, name + "_x"), number(row, name + "_y"), number(row, name + "_z")};
}

std::string triple_text(const Row& row, const std::string& name) {
    return row.at(name + "_x") + "," + row.at(name + "_y") + "," + row.at(name + "_z");
}

std::string idle_scene(const std::string& grid, const std::string& block, const std::string& shared = "0") {
    return "source = 'add.cu'\n[[launch]]\nkernel = 'idle'\ngrid = [" + grid + "]\nblock = [" + block +
           "]\nshared = " + shared;
}

std::string unguarded_scene() { return with(add_scene, "kernel = \"add\"", "kernel = \"unguarded\""); }

/// Only the fields that `expected` has are compared, so that reports may gain more.
void expect_fields(const Json& actual, std::string_view expected) {
    const Json fields = Json::parse(expected).flatten(), all = actual.flatten();
    for (const auto& field : fields.items()) {
        ASSERT_TRUE(all.contains(field.key())) << field.key() << " in " << actual.dump();
        EXPECT_EQ(all.at(field.key()).dump(), field.value().dump()) << field.key();
    }
}

class Cli : public testing::Test {
protected:
    Cli() { use_build_cache(); }

    /// Unless the test has its own add.cu, all scenes name the same one, so that it is compiled once.
    std::string scene_file(std::string_view scene) const {
        const bool own =
            std::filesystem::exists(folder.path() / "add.cu") || scene.find("add.cu") == std::string_view::npos;
        return folder.write("s.toml", own ? std::string(scene) : with(scene, "add.cu", kernels.string())).string();
    }

    Answer gridlens(const Arguments& arguments) { return run_gridlens(arguments, &window); }

    Answer inspect(std::string_view scene, Arguments more = {}) {
        more.insert(more.begin(), {"inspect", scene_file(scene), "--engine", "cpu"});
        return gridlens(more);
    }

    Json report(std::string_view scene, Arguments more = {}) {
        more.insert(more.end(), {"--report", "-"});
        const Answer answer = inspect(scene, std::move(more));
        EXPECT_EQ(answer.err, "");
        Json json = answer.json();
        EXPECT_EQ(answer.status, !json.at("findings").empty() ? 1 : json.at("not_judged").is_null() ? 0 : 3);
        return json;
    }

    std::filesystem::path kernels = source_folder() / "tests/data/add.cu";
    Scratch folder;
    std::optional<native::LaunchOptions> window;
};

TEST_F(Cli, MatchesTheGeometryTable) {
    const auto rows = read_table("geometry.csv");
    ASSERT_EQ(rows.size(), 11U);
    for (const Row& row : rows) {
        SCOPED_TRACE(row.at("cols") + " x " + row.at("rows"));
        const Json json = report(add_scene, {"--set", "cols=" + row.at("cols"), "--set", "rows=" + row.at("rows"),
                                             "--set", "bx=" + row.at("block_x"), "--set", "by=" + row.at("block_y")});
        const Json& launch = json.at("launches").at(0);
        for (const auto& [column, field] : Row{{"grid_x", "/grid/0"},
                                               {"grid_y", "/grid/1"},
                                               {"threads", "/threads/launched"},
                                               {"masked", "/threads/masked"},
                                               {"warps", "/warps/launched"},
                                               {"partly_masked_warps", "/warps/partly_masked"},
                                               {"fully_masked_warps", "/warps/fully_masked"}}) {
            EXPECT_EQ(launch.at(Json::json_pointer(field)).dump(), row.at(column)) << column;
        }
        EXPECT_EQ(json.at("findings").dump(), "[]");
    }
}

TEST_F(Cli, MatchesTheWarpsAndLanesOfHardware) {
    const auto rows = read_table("warp_lanes.csv");
    ASSERT_EQ(rows.size(), 380U);
    Control control;
    std::shared_ptr<const run::Outcome> outcome;
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const Row& row = rows[i];
        const std::string scene = idle_scene("2", triple_text(row, "block"));
        SCOPED_TRACE(triple_text(row, "thread") + " of " + triple_text(row, "block"));
        if (!outcome || outcome->shape().block != triple(row, "block")) {
            outcome = Simulation({.name = scene_file(scene)}).outcome();
        }
        const u64 rank = launch_rank({{1, 0, 0}, triple(row, "thread")}, outcome->shape());
        const ThreadTrace trace = sim::Replay(outcome->job(), outcome->summary()).trace(rank, control);
        EXPECT_EQ(trace.warp, number(row, "warp"));
        EXPECT_EQ(trace.lane, number(row, "lane"));
        if (i % 19 != 0) continue;
        const Json thread = report(scene, {"--block", "1", "--thread", triple_text(row, "thread")}).at("thread");
        EXPECT_EQ(thread.at("warp").dump(), row.at("warp"));
        EXPECT_EQ(thread.at("lane").dump(), row.at("lane"));
    }
}

TEST_F(Cli, RefusesTheLaunchesThatHardwareRefuses) {
    const auto rows = read_table("launch_errors.csv");
    ASSERT_EQ(rows.size(), 20U);
    for (const Row& row : rows) {
        const std::string scene =
            idle_scene(triple_text(row, "grid"), triple_text(row, "block"), row.at("shared_bytes"));
        SCOPED_TRACE(scene);
        const Json json = report(scene);
        EXPECT_EQ(json.at("launches").at(0).at("cuda_error").get<std::string>(), row.at("error"));
        ASSERT_EQ(json.at("findings").size(), row.at("error") == "cudaSuccess" ? 0U : 1U);
        for (const Json& finding : json.at("findings")) {
            expect_fields(finding, R"({"kind": "invalid-launch", "severity": "error", "launch": 0})");
        }
    }
}

TEST_F(Cli, CountsTheBlocksOfAFlattenedMatrix) {
    const std::string flat = with(with(add_scene, "(cols + bx", "(128 * 1024 + bx"), "(rows + by - 1) / by", "1");
    expect_fields(report(flat, {"--set", "rows=1", "--set", "cols=131072", "--set", "bx=512", "--set", "by=1"}),
                  R"({"launches": [{"grid": [256, 1, 1], "threads": {"working": 131072, "masked": 0}}]})");
}

TEST_F(Cli, ReportsALaunchAndAThread) {
    folder.write("add.cu", read_file(kernels));
    expect_fields(report(add_scene, {"--block", "1,1,0", "--thread", "5,2,0"}), R"({
        "format": 1, "engine": "cpu", "findings": [],
        "launches": [{"kernel": "add", "grid": [3, 3, 1], "block": [8, 4, 1],
                      "threads": {"launched": 288, "working": 200, "masked": 88},
                      "warps": {"launched": 9, "partly_masked": 5, "fully_masked": 0}}],
        "thread": {"warp": 0, "lane": 21, "state": "writes", "variables": {"col": 13, "row": 6, "i": 133},
                   "accesses": [{"op": "read", "buffer": "a", "index": 133, "line": 7},
                                {"op": "read", "buffer": "b", "index": 133, "line": 7},
                                {"op": "write", "buffer": "c", "index": 133, "line": 7}]}})");
    const Json masked = report(add_scene, {"--block", "2,2", "--thread", "7,3"});
    expect_fields(masked, R"({"thread": {"state": "masked", "variables": {"col": 23, "row": 11}, "accesses": []}})");
    EXPECT_THAT(masked.at("checks").get<Arguments>(),
                testing::IsSupersetOf({"invalid-launch", "out-of-bounds", "unwritten", "write-race"}));
    EXPECT_THAT(inspect(add_scene, {"--block", "1,1", "--thread", "5,2"}).out,
                AllOf(HasSubstr("200 working, 88 masked"), HasSubstr("6 × 20 + 13 = 133"), HasSubstr("No findings")));
}

TEST_F(Cli, FindsWhatUnguardedThreadsDoToASmallMatrix) {
    Arguments small = {"--set", "rows=2", "--set", "cols=2", "--set", "bx=3", "--set", "by=3"};
    expect_fields(report(unguarded_scene(), small), R"({
        "launches": [{"threads": {"launched": 9, "out_of_bounds": 4}}],
        "findings": [{"kind": "out-of-bounds", "severity": "error", "space": "global", "buffer": "c",
                      "elements": 3, "launch": 0, "line": 14},
                     {"kind": "write-race", "severity": "error", "buffer": "c", "elements": 1, "line": 14}]})");
    small.insert(small.end(), {"--allow", "write-race"});
    EXPECT_EQ(inspect(unguarded_scene(), small).status, 1);
    small.insert(small.end(), {"--allow", "out-of-bounds,unwritten"});
    const Answer allowed = inspect(unguarded_scene(), small);
    EXPECT_EQ(allowed.status, 0);
    EXPECT_THAT(allowed.out, HasSubstr("error: write-race"));
}

TEST_F(Cli, FindsWhatRoundingDownLeavesUnwritten) {
    const std::filesystem::path file = folder.path() / "report.json";
    const Answer answer = inspect(add_scene, {"--grid", "down", "--report", file.string()});
    EXPECT_EQ(answer.status, 1);
    EXPECT_THAT(answer.out, HasSubstr("warning: unwritten"));
    expect_fields(Json::parse(read_file(file)), R"({"launches": [{"grid": [2, 2, 1]}], "findings": [
        {"kind": "unwritten", "severity": "warning", "space": "global", "buffer": "c", "elements": 72, "line": 7}]})");
}

TEST_F(Cli, ARunThatIsStoppedAtALimitIsNotJudged) {
    constexpr std::string_view counting = R"(
code = "__global__ void count(int* a) { for (int k = 0; k < 5000; ++k) a[threadIdx.x] += k; }"
buffers = { a = { shape = [32], fill = "zeros" } }
launch = [{ kernel = "count", grid = 1, block = 32, args = ["a"] }])";
    EXPECT_THAT(inspect(counting, {}).out, HasSubstr("No findings."));
    const Answer stopped = inspect(counting, {"--loop-limit", "1000"});
    EXPECT_EQ(stopped.status, 3);
    EXPECT_THAT(stopped.out,
                AllOf(HasSubstr("Not judged."), HasSubstr("--loop-limit"), testing::Not(HasSubstr("No findings"))));
    const Json fields = report(counting, {"--loop-limit", "1000"});
    EXPECT_THAT(fields.at("not_judged").get<std::string>(), HasSubstr("1,000 iterations"));
    EXPECT_TRUE(fields.at("findings").empty());
}

TEST_F(Cli, AnEmptyBlockIsARefusedLaunchAndNotADivisionByZero) {
    expect_fields(report(add_scene, {"--set", "bx=0", "--thread", "1"}),
                  R"({"findings": [{"kind": "invalid-launch"}]})");
}

TEST_F(Cli, BadScenesAreNamedWithTheirLineAndCause) {
    const std::vector<std::array<std::string_view, 4>> cases = {
        {"title = \"Add two matrices\"", "title = Add", "s.toml:2", "not valid TOML"},
        {"add.cu", "gone.cu", "s.toml:3", "gone.cu: No such file"},
        {"[sliders]", "[slider]", "s.toml:5", "did you mean sliders?"},
        {"value = 10", "value = 0", "s.toml:6", "outside its range"},
        {"value = 20", "value = 2.5", "s.toml:7", "must be a whole number"},
        {"\"index\"", "\"indx\"", "s.toml:12", "did you mean index?"},
        {"b = {", "bx = {", "s.toml:13", "already the name"},
        {"\"cols\"] }", "\"cols - 21\"] }", "s.toml:14", "cannot be negative"},
        {"\"add\"", "\"ad\"", "s.toml:16", "did you mean add?"},
        {"(cols + bx", "(col + bx", "s.toml:18", "did you mean cols?"},
        {"1) / bx", "1 / bx", "s.toml:18", "expected ')'"},
        {"\"c\", \"rows\", ", "\"c\", ", "s.toml:16", "takes 5 arguments"},
        {"\"c\", \"rows\"", "\"rows\", \"c\"", "s.toml:21", "is a pointer"},
        {"\"c\", \"rows\"", "\"c\", \"1 << 31\"", "s.toml:21", "does not fit"}};
    for (const auto& [from, to, place, cause] : cases) {
        const Answer answer = inspect(with(add_scene, from, to));
        EXPECT_EQ(answer.status, 2) << to;
        EXPECT_THAT(answer.err, AllOf(HasSubstr(std::string(place) + ":"), HasSubstr(cause)));
        EXPECT_EQ(answer.out, "");
    }
}

TEST_F(Cli, ACompileErrorIsNvccsOwn) {
    folder.write("add.cu", "__global__ void add() {\n  missing = 1;\n}\n");
    const Answer answer = inspect(add_scene);
    EXPECT_EQ(answer.status, 2);
    EXPECT_THAT(answer.err, AllOf(HasSubstr("add.cu(2)"), HasSubstr("\"missing\" is undefined")));
}

TEST_F(Cli, BadUsageGivesStatus2) {
    const std::vector<std::pair<Arguments, std::string>> cases = {
        {{"--set", "row=3"}, "did you mean rows?"},
        {{"--set", "rows=1e3"}, "whole number"},
        {{"--set", "rows"}, "NAME=VALUE"},
        {{"--allow", "races"}, "not a kind of finding"},
        {{"--block", "3,0"}, "there is no block"},
        {{"--thread", "0,4"}, "there is no thread"},
        {{"--thread", "-1"}, "X,Y,Z"},
        {{"--grid", "sideways"}, "up, down"},
        {{"--pin", "1"}, "there is no pin"},
        {{"--launch", "1"}, "there is no launch"},
        {{"--report", folder.path().string()}, "cannot write"},
        {{"--loud"}, "--loud"}};
    for (const auto& [arguments, cause] : cases) {
        const Answer answer = inspect(add_scene, arguments);
        EXPECT_EQ(answer.status, 2) << cause;
        EXPECT_THAT(answer.err, HasSubstr(cause));
    }
    EXPECT_THAT(gridlens({"inspect", "vector-ad"}).err, HasSubstr("did you mean vector-add?"));
}

TEST_F(Cli, WhatIsPastALimitGivesStatus3) {
    for (const auto& [scene, cause] : Row{{with(add_scene, "format = 1", "format = 2"), "has format 2"},
                                          {idle_scene("2147483647", "1024"), "Gridlens's limit"}}) {
        const Answer answer = inspect(scene);
        EXPECT_EQ(answer.status, 3);
        EXPECT_THAT(answer.err, HasSubstr(cause));
    }
}

TEST_F(Cli, EveryLessonRunsWithoutNvcc) {
    const Json lessons = gridlens({"lessons", "--report", "-"}).json().at("lessons");
    ASSERT_GE(lessons.size(), 5U);
    const std::string listed = gridlens({"lessons"}).out, nvcc = environment("GRIDLENS_NVCC");
    ::setenv("GRIDLENS_NVCC", (folder.path() / "no-nvcc").c_str(), 1);
    for (const Json& lesson : lessons) {
        EXPECT_THAT(listed, HasSubstr(lesson.at("title").get<std::string>()));
        const std::string id = lesson.at("id");
        const Answer answer = gridlens({"inspect", id, "--engine", "cpu"});
        const auto is_exercise = [](const scene::Slide& step) { return step.teaching.exercise.has_value(); };
        const bool broken = std::ranges::any_of(native::open_choice({id}).deck.pins, is_exercise);
        EXPECT_LE(answer.status, broken ? 1 : 0) << id << answer.out << answer.err;
        // A subcommand of that name would be run in its place.
        EXPECT_THAT(gridlens({id, "--help"}).out, HasSubstr("SUBCOMMANDS")) << id;
    }
    EXPECT_THAT(gridlens({"doctor"}).out, HasSubstr("no-nvcc, which is not a program"));
    ::setenv("GRIDLENS_NVCC", nvcc.c_str(), 1);
}

TEST_F(Cli, DoctorSaysWhyAFasterPathIsNotInUse) {
    const Answer answer = gridlens({"doctor", "--report", "-"});
    EXPECT_EQ(answer.status, 0);
    const Json facts = answer.json();
    EXPECT_THAT(facts.at("nvcc").get<std::string>(), HasSubstr("nvcc (from "));
    EXPECT_EQ(facts.at("window").get<std::string>(), "none: there is no display");
    EXPECT_THAT(facts.at("interop").get<std::string>(), HasSubstr("not in use: it needs"));
    EXPECT_EQ(facts.at("cache").get<std::string>(), (build_folder() / "tests/cache/gridlens").string());
}

TEST_F(Cli, WithoutASubcommandItOpensTheWindow) {
    EXPECT_THAT(gridlens({"--version"}).out, testing::StartsWith("gridlens "));
    EXPECT_FALSE(window);
    EXPECT_EQ(gridlens({}).status, 0);
    EXPECT_EQ(window.value().scene.name, "vector-add");
    EXPECT_EQ(gridlens({"--set", "n=3", "square", "--no-interop", "--window", "800x600"}).status, 0);
    EXPECT_EQ(window->scene.name, "square");
    EXPECT_EQ(window->scene.set, Arguments{"n=3"});
    EXPECT_FALSE(window->interop);
    EXPECT_EQ(window->height, 600U);
}

}  // namespace
}  // namespace gridlens::test
