// Which folder may use which. A folder reaches all that it uses, and all that those reach in turn.
#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <set>

#include "gpu/base/text.h"
#include "gpu/platform/files.h"
#include "tests/support/folders.h"

namespace gridlens::test {
namespace {

namespace fs = std::filesystem;
using Names = std::set<std::string>;

struct Layer {
    std::string folder;
    std::string uses;  ///< folders above it in the table, and facilities, with spaces between
};

const std::vector<Layer> layers = {
    {"gpu/base", ""},
    {"gpu/launch", "gpu/base"},
    {"gpu/ptx", "gpu/launch"},
    {"gpu/record", "gpu/ptx"},
    {"gpu/check", "gpu/record"},
    {"gpu/source", "gpu/base"},
    {"gpu/sim", "gpu/check gpu/source"},
    {"gpu/explain", "gpu/record gpu/source"},
    {"gpu/findings", "gpu/record"},
    {"gpu/model", "gpu/findings"},
    {"gpu/measure", "gpu/model gpu/sim"},
    {"gpu/flow", "gpu/sim"},
    {"gpu/capture/format", "gpu/model gpu/source"},
    {"app/resources", "gpu/base"},
    {"app/scene", "gpu/capture/format"},
    {"app/run", "app/resources app/scene gpu/explain gpu/flow gpu/measure"},
    {"app/guess", "app/run"},
    {"app/picture", "app/run"},
    {"app/views", "app/picture"},
    {"app/explore", "app/views"},
    {"app/course", "app/views"},
    {"app/figure", "app/course"},
    {"app/page", "app/run"},
    {"app/viewer", "app/explore app/figure app/page"},
    {"gpu/portable", "gpu/base"},
    {"gpu/platform", "gpu/source POSIX files threads"},
    {"gpu/compile", "gpu/platform gpu/ptx files"},
    {"gpu/device", "gpu/model CUDA POSIX threads"},
    {"gpu/timing", "gpu/compile gpu/device gpu/measure CUDA POSIX"},
    {"gpu/capture/standin", "gpu/capture/format CUDA POSIX files"},
    {"gpu/capture/server", "gpu/capture/format gpu/compile gpu/measure POSIX files threads"},
    {"app/figure_file", "app/scene"},
    {"app/scene_file", "app/figure_file gpu/compile"},
    {"app/precompile", "app/scene gpu/compile"},
    {"app/native", "app/guess app/scene_file gpu/timing files"},
    {"app/document", "app/scene_file"},
    {"app/batch", "app/native gpu/capture/server threads"},
    {"app/editor", "app/document app/native"},
    {"app/cairo", "app/figure app/native Cairo"},
    {"app/page_file", "app/figure app/native app/page"},
    {"app/render", "app/cairo GL"},
    {"app/ui", "app/batch app/editor app/explore app/page_file app/render ImGui threads"},
    {"app/cli", "app/batch app/cairo app/page_file threads"},
    {"app/main", "app/cli app/ui"},
};

// What a folder must be allowed to use, by how the name of an included header starts. Any other header that ends in .h
// or .hpp counts as POSIX, unless it is one of `portable_libraries`.
const std::map<std::string, std::string> facility_headers = {
    {"cuda", "CUDA"},      {"glad/", "GL"},       {"GL/", "GL"},          {"imgui", "ImGui"},
    {"GLFW/", "ImGui"},    {"cairo", "Cairo"},    {"freetype/", "Cairo"}, {"fontconfig/", "Cairo"},
    {"thread", "threads"}, {"future", "threads"}, {"fstream", "files"}};
const Names portable_libraries = {"fmt/",           "zlib.h",   "toml",        "xxhash.h",  "imstb_truetype.h",
                                  "unicode/utf8.h", "cxxabi.h", "png.h",       "gif_lib.h", "turbojpeg.h",
                                  "nlohmann/",      "CLI/",     "emscripten.h"};

Names words_of(const std::string& text) {
    const std::vector<std::string> words = split(text, ' ');
    return {words.begin(), words.end()};
}

/// The folder itself, and the folders and facilities that it reaches.
Names reach_of(const std::string& folder) {
    Names reached = {folder};
    for (auto layer = layers.rbegin(); layer != layers.rend(); ++layer) {
        if (reached.contains(layer->folder)) reached.merge(words_of(layer->uses));
    }
    return reached;
}

/// The folder or the facility that a header belongs to; empty for a header that every folder may include.
std::string home_of(const std::string& header) {
    for (const Layer& layer : layers) {
        if (header.starts_with(layer.folder + "/")) return layer.folder;
    }
    for (const auto& [start, facility] : facility_headers) {
        if (header.starts_with(start)) return facility;
    }
    const bool is_portable =
        std::ranges::any_of(portable_libraries, [&](auto& start) { return header.starts_with(start); });
    return is_portable || header.find('.') == std::string::npos ? "" : "POSIX";
}

/// Each header that the folder includes, with one of the files that include it.
std::map<std::string, std::string> includes_of(const std::string& folder) {
    std::map<std::string, std::string> headers;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(source_folder() / folder)) {
        if (!entry.is_regular_file()) continue;
        for (const std::string& line : split(read_file(entry.path()), '\n')) {
            const std::size_t open = line.find_first_of("\"<") + 1;
            if (!line.starts_with("#include ") || open == 0) continue;
            headers[line.substr(open, line.find_first_of("\">", open) - open)] = entry.path().filename();
        }
    }
    return headers;
}

bool is_folder(const std::string& name) { return name.find('/') != std::string::npos; }

void expect_apart(const std::string& folders, const std::string& forbidden) {
    for (const std::string& folder : words_of(folders)) {
        ASSERT_TRUE(fs::is_directory(source_folder() / folder)) << folder;
        for (const std::string& name : words_of(forbidden)) {
            ASSERT_TRUE(!is_folder(name) || fs::is_directory(source_folder() / name)) << name;
            EXPECT_TRUE(name == folder || !reach_of(folder).contains(name)) << folder << " reaches " << name;
        }
    }
}

TEST(Layers, EveryTargetIsInTheTableBelowWhatItUses) {
    Names listed, found;
    for (const Layer& layer : layers) {
        for (const std::string& used : words_of(layer.uses)) {
            EXPECT_TRUE(!is_folder(used) || listed.contains(used)) << layer.folder << " uses " << used;
        }
        listed.insert(layer.folder);
    }
    for (const char* top : {"gpu", "app"}) {
        for (const fs::directory_entry& entry : fs::recursive_directory_iterator(source_folder() / top)) {
            if (entry.path().filename() != "CMakeLists.txt") continue;
            found.insert(entry.path().parent_path().lexically_relative(source_folder()));
        }
    }
    EXPECT_EQ(listed, found);
}

TEST(Layers, AFolderIncludesOnlyFoldersThatItReachesAndFacilitiesThatItNames) {
    for (const Layer& layer : layers) {
        const Names reached = reach_of(layer.folder), named = words_of(layer.uses);
        for (const auto& [header, file] : includes_of(layer.folder)) {
            const std::string home = home_of(header);
            EXPECT_TRUE(home.empty() || (is_folder(home) ? reached : named).contains(home))
                << file << " in " << layer.folder << " includes " << header << ", which belongs to " << home;
        }
    }
    EXPECT_TRUE(includes_of("app/ui").contains("imgui.h"));
}

TEST(Layers, TheCoreReachesNothingOutsideItself) {
    const Names core = words_of(GRIDLENS_CORE_FOLDERS);
    EXPECT_THAT(core, testing::IsSupersetOf({"gpu/ptx", "gpu/sim", "app/run", "app/figure"}));
    for (const std::string& folder : core) EXPECT_THAT(reach_of(folder), testing::IsSubsetOf(core)) << folder;
}

TEST(Layers, JobsStayApart) {
    expect_apart("gpu/findings gpu/model", "gpu/sim gpu/device");
    expect_apart("gpu/measure", "app/picture");
    expect_apart("gpu/capture/format gpu/capture/server gpu/capture/standin", "app/resources app/scene");
    expect_apart("app/scene app/guess", "gpu/capture/server");
    expect_apart("app/run app/batch app/editor app/native", "GL ImGui");
    expect_apart("app/document", "GL ImGui gpu/sim gpu/device");
    expect_apart("app/picture app/views app/course app/figure", "gpu/device gpu/compile app/document Cairo");
    expect_apart("app/cli", "app/ui app/render GL ImGui");
    expect_apart("app/render app/ui", "app/cli app/ui");
}

}  // namespace
}  // namespace gridlens::test
