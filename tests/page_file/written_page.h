// Writes a page with the command line, and reads it as a browser and its Worker would.
#pragma once

#include "app/page/bundle_tools.h"
#include "tests/app/command_line.h"
#include "tests/page_file/stand_in_viewer.h"

namespace gridlens::test {

/// The bytes of the part with this id.
std::string part_of(const std::string& html, const std::string& id);

/// The facts of one view, as the outcome's own tools give them.
std::map<std::string, double> facts_of(const std::shared_ptr<const run::Outcome>& outcome, scene::View view);

/// Expects the same findings, cells and values.
void expect_same_run(const run::Outcome& in_page, const run::Outcome& on_desktop);

class WrittenPage {
public:
    explicit WrittenPage(const std::filesystem::path& file);

    std::shared_ptr<const scene::Scene> scene(std::size_t entry = 0) const;
    /// With no compiler but the bundle. `assignments` are as for --set.
    std::shared_ptr<const run::Outcome> run(const Arguments& assignments = {}, std::size_t entry = 0) const;
    /// All that someone could dig out of the bundle: its texts, captures unpacked, and the bytes that PTX lists as
    /// numbers.
    std::string everything() const;

    const std::string html;
    const page::Bundle bundle;
    const page::BundleTools tools;
};

class Pages : public testing::Test {
protected:
    Pages() { use_build_cache(); }

    Answer write(Arguments arguments) const;
    /// Throws if the command fails. What it said is in `said`.
    WrittenPage page_of(const Arguments& arguments);

    const StandInViewer viewer;
    const Scratch folder;
    const std::filesystem::path file = folder.path() / "class.html";
    std::string said;
};

}  // namespace gridlens::test
