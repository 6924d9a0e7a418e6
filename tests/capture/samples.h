// The programs in the folders of tests/data.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>

#include "gpu/platform/files.h"
#include "tests/support/folders.h"

namespace gridlens::test {

inline std::filesystem::path sample(std::string_view folder, const std::string& name) {
    return source_folder() / "tests/data" / folder / name;
}

/// Their names, without that ending.
inline std::vector<std::string> samples_with(std::string_view folder, std::string_view ending) {
    std::vector<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(sample(folder, ""))) {
        const std::string name = entry.path().filename().string();
        if (name.ends_with(ending)) names.push_back(name.substr(0, name.size() - ending.size()));
    }
    std::ranges::sort(names);
    return names;
}

inline std::string sample_name(const testing::TestParamInfo<std::string>& info) {
    std::string name = info.param;
    std::ranges::replace(name, '-', '_');
    return name;
}

}  // namespace gridlens::test
