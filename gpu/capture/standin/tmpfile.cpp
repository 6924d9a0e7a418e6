// The C library's tmpfile() always uses /tmp, where a confined program may not write. This one follows TMPDIR.
#include <unistd.h>

#include <array>
#include <climits>
#include <cstdio>
#include <cstdlib>

extern "C" {

[[gnu::weak]] FILE* tmpfile() {
    const char* const folder = std::getenv("TMPDIR");
    std::array<char, PATH_MAX> name{};
    std::snprintf(name.data(), name.size(), "%s/tmpfile-XXXXXX", folder != nullptr ? folder : P_tmpdir);
    const int file = ::mkstemp(name.data());
    if (file < 0) return nullptr;
    ::unlink(name.data());
    return ::fdopen(file, "w+b");
}

[[gnu::weak]] FILE* tmpfile64() { return tmpfile(); }
}
