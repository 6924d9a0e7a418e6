#include "app/batch/submission_access.h"

#include <algorithm>

namespace gridlens::batch {
namespace {

namespace fs = std::filesystem;

/// Empty if there is no such file.
fs::path real_path(const fs::path& path) {
    std::error_code missing;
    return fs::canonical(path, missing);
}

fs::path real_parent(const fs::path& submission) { return real_path(fs::absolute(submission).parent_path()); }

/// Where the submission's own files are. A link has none if it leads to another submission, or to what lies directly in
/// a folder above the submissions, where graders keep their solutions.
fs::path own_place(const fs::path& submission) {
    const fs::path place = real_path(submission), parent = real_parent(submission);
    const bool among_others = is_within(place, parent) || is_within(parent, place.parent_path());
    return among_others && fs::is_symlink(submission) ? fs::path() : place;
}

/// The path in "/data/in.txt", in "--input=/data/in.txt" and in "INPUT=\"/data/in.txt\""; else empty.
fs::path absolute_path_in(std::string_view word) {
    if (!word.starts_with('/')) word.remove_prefix(word.find('=') + 1);
    if (word.size() > 2 && word.starts_with('"') && word.ends_with('"')) word = word.substr(1, word.size() - 2);
    return word.starts_with('/') ? word : "";
}

void copy_without_secrets(const fs::path& from, const fs::path& to, const FileAccess& access) {
    if (!fs::is_directory(from)) {
        fs::copy(from, to);
        return;
    }
    fs::create_directory(to);
    for (const fs::directory_entry& entry : fs::directory_iterator(from)) {
        if (std::ranges::count(access.secrets, real_path(entry.path())) == 0)
            copy_without_secrets(entry.path(), to / entry.path().filename(), access);
    }
}

}  // namespace

std::vector<fs::path> secrets_among(std::span<const fs::path> submissions, const Rubric& rubric) {
    std::vector<fs::path> secrets;
    std::ranges::transform(submissions, std::back_inserter(secrets), own_place);
    std::ranges::transform(rubric.secrets, std::back_inserter(secrets), real_path);
    std::erase(secrets, fs::path());
    return secrets;
}

FileAccess build_access(const fs::path& submission, const Rubric& rubric, std::vector<fs::path> secrets) {
    FileAccess access = {{own_place(submission)}, {real_parent(submission)}, std::move(secrets)};
    for (const std::string& name : rubric.build.include_folders) {
        // A folder with a secret in it is the grader's own, and may hold the solution too.
        const fs::path folder = real_path(name);
        (access.holds_secret(folder) ? access.header_folders : access.open).push_back(folder);
    }
    return access;
}

Confinement run_confinement(const fs::path& folder, const Rubric& rubric, const FileAccess& access) {
    std::vector<fs::path> readable = rubric.data;
    for (const auto* words : {&rubric.arguments, &rubric.build.defines}) {
        for (const std::string& word : *words) readable.push_back(real_path(absolute_path_in(word)));
    }
    std::erase_if(readable, [&](const fs::path& path) {
        return access.holds_secret(path) || !(fs::is_regular_file(path) || fs::is_directory(path));
    });
    return {std::move(readable), folder};
}

void copy_data(const Rubric& rubric, const fs::path& folder, const std::optional<FileAccess>& access) {
    for (const fs::path& file : rubric.data)
        copy_without_secrets(file, folder / file.filename(), access.value_or(FileAccess()));
}

}  // namespace gridlens::batch
