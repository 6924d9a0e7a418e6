#include "gpu/platform/input_files.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "gpu/base/error.h"
#include "gpu/base/text.h"
#include "gpu/platform/descriptor.h"
#include "gpu/platform/text_encoding.h"

namespace gridlens {
namespace {

constexpr int pipe_wait_milliseconds = 2000;

/// Gives the errno of a failure, or 0.
int read_to_end(int file, u64 most_bytes, std::string& bytes) {
    struct stat status{};
    if (::fstat(file, &status) != 0) return errno;
    if (S_ISREG(status.st_mode) && static_cast<u64>(status.st_size) > most_bytes) return EFBIG;
    pollfd wanted = {file, POLLIN, 0};
    const bool silent = S_ISFIFO(status.st_mode) && ::poll(&wanted, 1, pipe_wait_milliseconds) == 0;
    ::fcntl(file, F_SETFL, 0);
    std::array<char, 65536> chunk{};
    for (ssize_t got = 1; got != 0;) {
        got = ::read(file, chunk.data(), chunk.size());
        if (got < 0 && errno != EINTR) return errno;
        if (got > 0 && bytes.size() + static_cast<u64>(got) > most_bytes) return EFBIG;
        if (got > 0) bytes.append(chunk.data(), static_cast<std::size_t>(got));
    }
    return silent && bytes.empty() ? EPIPE : 0;
}

}  // namespace

std::string read_at_most(const std::filesystem::path& path, u64 most_bytes) {
    // Without O_NONBLOCK, opening a pipe waits for a writer for ever.
    const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    std::string bytes;
    const int code = file.number() < 0 ? errno : read_to_end(file.number(), most_bytes, bytes);
    if (code == 0) return bytes;
    if (code == EFBIG) {
        throw Unsupported(fmt::format("{} has more than {}, which is Gridlens's limit for such a file.", path.string(),
                                      byte_size(most_bytes)));
    }
    throw BadInput(
        fmt::format("cannot read {}: {}", path.string(),
                    code == EPIPE ? "it is a pipe that nothing writes to" : std::generic_category().message(code)));
}

std::optional<std::string> read_if_regular(const std::filesystem::path& path, u64 most_bytes) try {
    std::error_code ignored;
    return std::filesystem::is_regular_file(path, ignored) ? std::optional(read_at_most(path, most_bytes))
                                                           : std::nullopt;
} catch (const Error&) {
    return std::nullopt;
}

std::string read_text_file(const std::filesystem::path& path) {
    std::string text = decode_source(read_at_most(path, most_text_bytes), path.string());
    require_text(text, path.string());
    return text;
}

void require_text(std::string_view text, std::string_view name) {
    if (text.substr(0, 16).find('\0') == std::string_view::npos) return;
    throw BadInput(fmt::format("{} is not text in UTF-8 or UTF-16: it has zero bytes.", name));
}

std::string extension_of(const std::filesystem::path& path) { return lowered(path.extension().string()); }

}  // namespace gridlens
