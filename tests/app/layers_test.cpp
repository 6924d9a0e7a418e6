// Each folder includes only those before it in the top CMakeLists.txt, and nothing that it must not know.
#include <gtest/gtest.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "gpu/base/text.h"
#include "gpu/platform/files.h"
#include "tests/support/folders.h"

namespace gridlens::test {
namespace {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;

Names folders_in_order() {
    const std::string text = read_file(source_folder() / "CMakeLists.txt");
    const std::size_t start = text.find("gpu/base");
    std::istringstream list(text.substr(start, text.find(')', start) - start));
    Names folders;
    for (std::string folder; list >> folder;) folders.push_back(folder);
    return folders;
}

std::set<std::string> includes_of(const std::string& folder) {
    std::set<std::string> names;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(source_folder() / folder)) {
        if (!entry.is_regular_file()) continue;
        for (const std::string& line : split(read_file(entry.path()), '\n')) {
            if (!line.starts_with("#include ")) continue;
            const std::size_t open = line.find_first_of("\"<") + 1;
            names.insert(line.substr(open, line.find_first_of("\">", open) - open));
        }
    }
    return names;
}

TEST(Layers, EveryFolderHasAPlaceInTheOrder) {
    std::set<std::string> found;
    for (const char* top : {"gpu", "app"}) {
        for (const fs::directory_entry& entry : fs::directory_iterator(source_folder() / top)) {
            found.insert((top / entry.path().filename()).string());
        }
    }
    const Names order = folders_in_order();
    EXPECT_EQ(found, std::set<std::string>(order.begin(), order.end()));
}

TEST(Layers, IncludesGoOneWay) {
    std::set<std::string> earlier;
    for (const std::string& folder : folders_in_order()) {
        earlier.insert(folder);
        for (const std::string& name : includes_of(folder)) {
            const bool ours = name.starts_with("gpu/") || name.starts_with("app/") || name.starts_with("tests/");
            const bool allowed = ours ? earlier.contains(name.substr(0, name.find('/', 4))) : !name.starts_with("..");
            EXPECT_TRUE(allowed) << folder << " includes " << name;
        }
    }
    EXPECT_TRUE(includes_of("app/ui").contains("imgui.h"));
}

TEST(Layers, SomeThingsAreKnownToFewFolders) {
    // By how an include starts: the only folders that may have it.
    const std::map<std::string, Names> known_to = {
        {"imgui", {"app/ui"}},
        {"GLFW/", {"app/ui"}},
        {"glad/", {"app/render"}},
        {"GL/", {"app/render"}},
        {"cairo", {"app/figure"}},
        {"cuda", {"gpu/device", "gpu/analysis", "gpu/timing", "gpu/capture"}},
        {"gpu/sim/", {"gpu/sim", "gpu/capture", "app/guess", "app/document", "app/views", "app/course", "app/cli"}},
        {"gpu/device/", {"gpu/device", "app/document", "app/views", "app/render", "app/ui", "app/cli"}},
        {"app/render/", {"app/render", "app/ui"}},
        {"app/ui/", {"app/ui", "app/main"}},
        {"app/cli/", {"app/cli", "app/main"}}};
    for (const std::string& folder : folders_in_order()) {
        for (const std::string& name : includes_of(folder)) {
            for (const auto& [start, folders] : known_to) {
                EXPECT_TRUE(!name.starts_with(start) || std::ranges::count(folders, folder) == 1)
                    << folder << " includes " << name;
            }
        }
    }
}

}  // namespace
}  // namespace gridlens::test
