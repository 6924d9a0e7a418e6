// The pages that `gridlens page` writes: their size, and their speed in headless Chromium.
#include <fmt/format.h>

#include "gpu/base/text.h"
#include "gpu/platform/process.h"
#include "tests/bench/rows.h"
#include "tests/bench/scenes.h"
#include "tests/support/folders.h"

namespace gridlens::bench {
namespace {
namespace pages {

std::string output_of(std::vector<std::string> arguments) {
    Control control;
    const ProcessResult result = run_process({std::move(arguments), own_environment()}, control);
    if (result.status != 0) throw std::runtime_error(result.output);
    return result.output;
}

/// `what` is a scene's file, or "--course".
std::filesystem::path write_page(const test::Scratch& folder, const std::string& what) {
    std::filesystem::path page = folder.path() / "page.html";
    output_of({std::filesystem::read_symlink("/proc/self/exe").replace_filename("gridlens"), "page", what, "-o", page});
    return page;
}

std::filesystem::path scene_page(const test::Scratch& folder) {
    return write_page(folder, folder.write("add.toml", vector_add_scene(1).text));
}

std::filesystem::path course_page(const test::Scratch& folder) { return write_page(folder, "--course"); }

using MakePage = std::filesystem::path (*)(const test::Scratch&);

Samples megabytes(MakePage make) {
    const test::Scratch folder;
    return {static_cast<double>(file_size(make(folder))) / 1e6};
}

/// The script prints the browser's version, and then a line for each sample.
Samples browser_times(const std::string& what, MakePage make) {
    if (program_on_path("chromedriver").empty()) throw Unsupported("It needs Chromium and chromedriver.");
    const test::Scratch folder;
    const std::vector<std::string> lines = split(
        output_of({GRIDLENS_NODE, test::source_folder() / "tests/bench/page-times.ts", what, make(folder)}), '\n');
    note_hardware("Browser", lines.at(0));
    Samples samples;
    for (const std::string& line : std::span(lines).subspan(1)) samples.push_back(std::stod(line));
    return samples;
}

const bool added = add_rows({
    {"page/size-scene", "the page of one scene", [] { return megabytes(scene_page); }, at_most(4), {}, "MB"},
    {"page/size-course", "the page of all lessons", [] { return megabytes(course_page); }, at_most(6), {}, "MB"},
    {"page/first-picture", "from opening the course's file to its first picture, in headless Chromium",
     [] { return browser_times("open", course_page); }, at_most(1000)},
    {"page/slider", "from a slider's change to its picture, vector add with 2^16 threads, in headless Chromium",
     [] { return browser_times("slide", scene_page); }, at_most(50)},
});

}  // namespace pages
}  // namespace
}  // namespace gridlens::bench
