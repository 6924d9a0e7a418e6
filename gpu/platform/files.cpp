#include "gpu/platform/files.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <memory>
#include <system_error>

#include "gpu/base/error.h"
#include "gpu/base/text.h"
#include "gpu/platform/descriptor.h"
#include "gpu/platform/file_pieces.h"
#include "gpu/platform/text_encoding.h"

namespace gridlens {
namespace fs = std::filesystem;
namespace {

[[noreturn]] void fail(std::string_view verb, const fs::path& path, int code) {
    throw BadInput(fmt::format("cannot {} {}: {}", verb, path.string(), std::generic_category().message(code)));
}

/// Closes `file` in any case. `path` is for messages.
void write_and_close(int file, const fs::path& path, const PieceWriter& writer, bool durable) {
    try {
        writer([&](std::string_view bytes) {
            while (!bytes.empty()) {
                const ssize_t written = ::write(file, bytes.data(), bytes.size());
                if (written >= 0) bytes.remove_prefix(static_cast<std::size_t>(written));
                if (written < 0 && errno != EINTR) fail("write", path, errno);
            }
        });
        if (durable && ::fsync(file) != 0) fail("write", path, errno);
    } catch (...) {
        ::close(file);
        throw;
    }
    if (::close(file) != 0) fail("write", path, errno);
}

fs::path xdg_folder(const char* variable, const char* under_home) {
    const fs::path setting = environment(variable);
    return (setting.is_absolute() ? setting : home_folder() / under_home) / "gridlens";
}

fs::path made_private(fs::path folder) {
    std::error_code ignored;
    fs::create_directories(folder, ignored);
    if (fs::is_directory(folder, ignored)) fs::permissions(folder, fs::perms::owner_all, ignored);
    return folder;
}

constexpr int pipe_wait_milliseconds = 2000;

class FileReader {
public:
    // Without O_NONBLOCK, opening a pipe waits for a writer for ever.
    FileReader(fs::path path, u64 most_bytes)
        : path_(std::move(path)),
          most_bytes_(most_bytes),
          file_(::open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
        struct stat status{};
        if (file_.number() < 0 || ::fstat(file_.number(), &status) != 0) fail("read", path_, errno);
        if (S_ISREG(status.st_mode)) check_size(status.st_size);
        pollfd wanted = {file_.number(), POLLIN, 0};
        is_silent_ = S_ISFIFO(status.st_mode) && ::poll(&wanted, 1, pipe_wait_milliseconds) == 0;
        ::fcntl(file_.number(), F_SETFL, 0);
    }

    std::string_view next() {
        std::size_t size = 0;
        while (!has_ended_ && size < piece_.size()) {
            const ssize_t got = ::read(file_.number(), &piece_[size], piece_.size() - size);
            if (got < 0 && errno != EINTR) fail("read", path_, errno);
            if (got > 0) size += static_cast<std::size_t>(got);
            has_ended_ = got == 0;
            check_size(given_ + size);
        }
        given_ += size;
        if (is_silent_ && given_ == 0)
            throw BadInput(fmt::format("cannot read {}: it is a pipe that nothing writes to", path_.string()));
        return {piece_.data(), size};
    }

private:
    void check_size(u64 bytes) const {
        if (bytes <= most_bytes_) return;
        throw Unsupported(fmt::format("{} has more than {}, which is Gridlens's limit for such a file.", path_.string(),
                                      byte_size(most_bytes_)));
    }

    fs::path path_;
    u64 most_bytes_, given_ = 0;
    std::array<char, 65536> piece_{};
    Descriptor file_;
    bool is_silent_ = false, has_ended_ = false;
};

}  // namespace

PieceSource read_pieces(const fs::path& path, u64 most_bytes) {
    return [reader = std::make_shared<FileReader>(path, most_bytes)] { return reader->next(); };
}

std::string read_file(const fs::path& path, u64 most_bytes) { return all_pieces(read_pieces(path, most_bytes)); }

std::optional<std::string> read_if_regular(const fs::path& path, u64 most_bytes) try {
    std::error_code ignored;
    return fs::is_regular_file(path, ignored) ? std::optional(read_file(path, most_bytes)) : std::nullopt;
} catch (const Error&) {
    return std::nullopt;
}

std::string read_text_file(const fs::path& path) {
    std::string text = decode_source(read_file(path, most_text_bytes), path.string());
    require_text(text, path.string());
    return text;
}

void require_text(std::string_view text, std::string_view name) {
    if (text.substr(0, 16).find('\0') == std::string_view::npos) return;
    throw BadInput(fmt::format("{} is not text in UTF-8 or UTF-16: it has zero bytes.", name));
}

std::string extension_of(const fs::path& path) { return lowered(path.extension().string()); }

void write_file(const fs::path& path, std::string_view bytes) {
    write_pieces(path, [bytes](const PieceSink& sink) { sink(bytes); });
}

void write_pieces(const fs::path& path, const PieceWriter& writer) {
    struct stat old{};
    const bool exists = ::stat(path.c_str(), &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) {  // a device or a pipe is written to, never replaced
        const int file = ::open(path.c_str(), O_WRONLY | O_CLOEXEC);
        if (file < 0) fail("write", path, errno);
        return write_and_close(file, path, writer, false);
    }
    // A rename would replace a read-only file without complaint.
    if (exists && !can_write(path)) fail("write", path, errno);

    static std::atomic<unsigned> serial = 0;
    const fs::path target = exists ? fs::canonical(path) : path;
    const fs::path draft = target.parent_path() / fmt::format(".gridlens-{}-{}.tmp", ::getpid(), serial++);
    const int file = ::open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (file < 0) fail("write", path, errno);
    if (exists) ::fchmod(file, old.st_mode & 0777U);
    try {
        write_and_close(file, path, writer, true);
        if (::rename(draft.c_str(), target.c_str()) != 0) fail("write", path, errno);
    } catch (...) {
        ::unlink(draft.c_str());
        throw;
    }
}

bool is_same_file(const fs::path& a, const fs::path& b) {
    std::error_code ignored;
    return fs::equivalent(a, b, ignored);
}

bool can_read(const fs::path& path) { return ::access(path.c_str(), R_OK) == 0; }

bool can_write(const fs::path& path) { return ::access(path.c_str(), W_OK) == 0; }

void require_writable(const fs::path& path) {
    std::error_code missing;
    if (!can_write(fs::exists(path, missing) ? path : fs::absolute(path).parent_path())) fail("write", path, errno);
}

fs::path home_folder() {
    if (fs::path home = environment("HOME"); home.is_absolute()) return home;
    std::array<char, 16384> strings{};
    passwd account{}, *found = nullptr;
    ::getpwuid_r(::getuid(), &account, strings.data(), strings.size(), &found);
    if (found == nullptr) throw Unsupported("This user has no home folder. Set HOME to a folder for Gridlens's files.");
    return account.pw_dir;
}

fs::path cache_folder() { return made_private(xdg_folder("XDG_CACHE_HOME", ".cache")); }

fs::path config_folder() { return xdg_folder("XDG_CONFIG_HOME", ".config"); }

fs::path state_folder() { return made_private(xdg_folder("XDG_STATE_HOME", ".local/state")); }

std::string environment(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

}  // namespace gridlens
