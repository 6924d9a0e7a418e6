// The C library has no hooks, so the linker sends the program's calls of its common functions through these.
// hook_link_options lists them.
#include <cstdarg>
#include <cstdio>
#include <cstring>

#include "gpu/capture/standin/channel.h"
#include "gpu/capture/standin/host_uses.h"

namespace gridlens::capture::standin {
namespace {

[[gnu::always_inline]] inline void note_text(const char* text, std::size_t most = SIZE_MAX) {
    if (!is_watched(text)) return;
    const std::size_t length = ::strnlen(text, most);
    note_use(text, length < most ? length + 1 : length, HostUse::Read);
}

[[gnu::always_inline]] inline void note_copy(void* to, const void* from, std::size_t bytes) {
    note_use(from, bytes, HostUse::Read);
    note_use(to, bytes, HostUse::Write);
}

/// A width or a precision, which `at` then passes; negative if there is none.
long printf_number(const char*& at, std::va_list& arguments) {
    if (*at == '*') return ++at, va_arg(arguments, int);
    long number = 0;
    for (; *at >= '0' && *at <= '9'; ++at) number = number * 10 + (*at - '0');
    return number;
}

/// Finds the texts that a format prints with %s. It gives up at a conversion that it does not know.
// conversion = "%" flags width ["." precision] length letter
[[gnu::always_inline]] inline void note_printed_texts(const char* format, std::va_list& arguments) {
    note_text(format);
    for (const char* at = format; (at = std::strchr(at, '%')) != nullptr; ++at) {
        at += 1 + std::strspn(at + 1, "-+ #0'");
        printf_number(at, arguments);
        const long precision = *at == '.' ? printf_number(++at, arguments) : -1;
        const char length = *at;
        at += std::strspn(at, "hlLzjt");
        if (*at == '\0' || std::strchr("%sdiouxXcpfFeEgGaA", *at) == nullptr) return;
        if (*at == 's' && length == 's') {
            note_text(va_arg(arguments, const char*), precision < 0 ? SIZE_MAX : precision);
        } else if (std::strchr("fFeEgGaA", *at) != nullptr) {
            if (length == 'L') va_arg(arguments, long double);
            if (length != 'L') va_arg(arguments, double);
        } else if (*at != '%') {
            va_arg(arguments, long);
        }
    }
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses)
/// Defines a wrapper that runs `note` and then calls the library's own function.
#define GRIDLENS_WRAP(name, parameters, arguments, note)        \
    decltype(::name) __real_##name;                             \
    auto __wrap_##name parameters->decltype(::name arguments) { \
        note;                                                   \
        return __real_##name arguments;                         \
    }

extern "C" {

// clang-format off
GRIDLENS_WRAP(memcpy, (void* to, const void* from, size_t bytes), (to, from, bytes), note_copy(to, from, bytes))
GRIDLENS_WRAP(memmove, (void* to, const void* from, size_t bytes), (to, from, bytes), note_copy(to, from, bytes))
GRIDLENS_WRAP(memset, (void* to, int value, size_t bytes), (to, value, bytes), note_use(to, bytes, HostUse::Write))
GRIDLENS_WRAP(memcmp, (const void* a, const void* b, size_t bytes), (a, b, bytes),
              note_use(a, bytes, HostUse::Read); note_use(b, bytes, HostUse::Read))
GRIDLENS_WRAP(strlen, (const char* text), (text), note_text(text))
GRIDLENS_WRAP(strcpy, (char* to, const char* from), (to, from), note_copy(to, from, __real_strlen(from) + 1))
GRIDLENS_WRAP(strncpy, (char* to, const char* from, size_t bytes), (to, from, bytes),
              note_text(from, bytes); note_use(to, bytes, HostUse::Write))
GRIDLENS_WRAP(strcmp, (const char* a, const char* b), (a, b), note_text(a); note_text(b))
GRIDLENS_WRAP(puts, (const char* text), (text), note_text(text))
GRIDLENS_WRAP(fputs, (const char* text, FILE* file), (text, file), note_text(text))
GRIDLENS_WRAP(fwrite, (const void* from, size_t size, size_t count, FILE* file), (from, size, count, file),
              note_use(from, size * count, HostUse::Read))
// clang-format on

decltype(::fread) __real_fread;
size_t __wrap_fread(void* to, size_t size, size_t count, FILE* file) {
    const size_t got = __real_fread(to, size, count, file);
    note_use(to, size * got, HostUse::Write);
    return got;
}

int __wrap_printf(const char* format, ...) {
    std::va_list arguments;
    va_start(arguments, format);
    note_printed_texts(format, arguments);
    va_end(arguments);
    va_start(arguments, format);
    const int printed = std::vprintf(format, arguments);
    va_end(arguments);
    return printed;
}

int __wrap_fprintf(FILE* file, const char* format, ...) {
    std::va_list arguments;
    va_start(arguments, format);
    note_printed_texts(format, arguments);
    va_end(arguments);
    va_start(arguments, format);
    const int printed = std::vfprintf(file, format, arguments);
    va_end(arguments);
    return printed;
}
}
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)

}  // namespace gridlens::capture::standin
