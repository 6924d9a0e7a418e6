#include "app/document/recovery.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <random>

#include "gpu/base/error.h"
#include "gpu/platform/edited_bytes.h"
#include "gpu/platform/files.h"

namespace gridlens::document {
namespace {

namespace fs = std::filesystem;

// The lock is a file of its own, because each write replaces the scene's file.
fs::path lock_of(fs::path file) { return file.replace_extension(".lock"); }

fs::path origin_of(fs::path file) { return file.replace_extension(".origin"); }

/// A file system without modes still keeps the work.
void hide_from_others(const fs::path& path) {
    std::error_code ignored;
    fs::permissions(path, fs::perms::group_all | fs::perms::others_all, fs::perm_options::remove, ignored);
}

}  // namespace

Recovery::Recovery(fs::path folder) : folder_(std::move(folder)) {
    hide_from_others(folder_);
    std::error_code no_folder;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder_, no_folder)) {
        if (!entry.is_symlink(no_folder)) hide_from_others(entry.path());
    }
}

void Recovery::keep(const std::string& scene_text, const std::optional<Origin>& origin) {
    std::error_code ignored;  // the write reports a failure
    fs::create_directories(folder_, ignored);
    hide_from_others(folder_);
    if (file_.empty()) {
        const auto now = std::chrono::system_clock::now().time_since_epoch();
        file_ = folder_ / fmt::format("{:020}-{}.toml", now / std::chrono::microseconds(1), std::random_device()());
    }
    if (!lock_ || !fs::exists(lock_of(file_), ignored)) lock_.emplace(lock_of(file_));
    write_file(file_, scene_text);
    hide_from_others(file_);
    if (!origin) return static_cast<void>(fs::remove(origin_of(file_), ignored));
    write_file(origin_of(file_), origin_text(*origin));
    hide_from_others(origin_of(file_));
}

UnsavedWork Recovery::read(const fs::path& file) {
    UnsavedWork work = {read_file(file)};
    try {
        work.origin = parse_origin(read_file(origin_of(file)), origin_of(file).string());
    } catch (const Error&) {
        return work;
    }
    for (std::string* text : {&work.scene_text, &work.origin->scene_text})
        *text = with_true_letters(with_true_letters(*text, work.origin->loaded.code), work.origin->loaded.scene);
    return work;
}

void Recovery::remove(const fs::path& file) {
    fs::remove(file);
    fs::remove(origin_of(file));
}

void Recovery::discard() {
    if (std::error_code ignored; !file_.empty()) {
        fs::remove(file_, ignored);
        fs::remove(origin_of(file_), ignored);
    }
    release();
}

void Recovery::release() {
    lock_.reset();
    file_.clear();
}

std::vector<fs::path> Recovery::abandoned() const {
    std::vector<fs::path> files;
    std::error_code no_folder;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder_, no_folder)) {
        // A file's owner may have discarded it, and let go, since the folder was listed.
        const fs::path& file = entry.path();
        if (file.extension() == ".toml" && !FileLock::is_held(lock_of(file)) && fs::exists(file, no_folder))
            files.push_back(file);
    }
    std::ranges::sort(files, std::greater());
    return files;
}

}  // namespace gridlens::document
