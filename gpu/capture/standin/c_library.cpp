// The C library has no hooks, so the linker sends the program's calls of its common functions through these.
// hook_link_options lists them.
#include <unistd.h>

#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <ctime>

#include "gpu/capture/standin/callbacks.h"
#include "gpu/capture/standin/channel.h"
#include "gpu/capture/standin/host_uses.h"

// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {
decltype(memcpy) __real_memcpy;
decltype(memmove) __real_memmove;
decltype(memset) __real_memset;
decltype(memcmp) __real_memcmp;
decltype(strlen) __real_strlen;
decltype(strcpy) __real_strcpy;
decltype(strncpy) __real_strncpy;
decltype(strcmp) __real_strcmp;
decltype(puts) __real_puts;
decltype(fputs) __real_fputs;
decltype(fwrite) __real_fwrite;
decltype(fread) __real_fread;
decltype(sleep) __real_sleep;
decltype(usleep) __real_usleep;
decltype(nanosleep) __real_nanosleep;
}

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

void note_sleep(u64 nanoseconds) {
    if (!is_in_callback()) tell(Sleep{nanoseconds});
}

}  // namespace

extern "C" {

using std::size_t;

void* __wrap_memcpy(void* to, const void* from, size_t bytes) {
    note_copy(to, from, bytes);
    return __real_memcpy(to, from, bytes);
}

void* __wrap_memmove(void* to, const void* from, size_t bytes) {
    note_copy(to, from, bytes);
    return __real_memmove(to, from, bytes);
}

void* __wrap_memset(void* to, int value, size_t bytes) {
    note_use(to, bytes, HostUse::Write);
    return __real_memset(to, value, bytes);
}

int __wrap_memcmp(const void* a, const void* b, size_t bytes) {
    note_use(a, bytes, HostUse::Read);
    note_use(b, bytes, HostUse::Read);
    return __real_memcmp(a, b, bytes);
}

size_t __wrap_strlen(const char* text) {
    note_text(text);
    return __real_strlen(text);
}

char* __wrap_strcpy(char* to, const char* from) {
    note_copy(to, from, __real_strlen(from) + 1);
    return __real_strcpy(to, from);
}

char* __wrap_strncpy(char* to, const char* from, size_t bytes) {
    note_text(from, bytes);
    note_use(to, bytes, HostUse::Write);
    return __real_strncpy(to, from, bytes);
}

int __wrap_strcmp(const char* a, const char* b) {
    note_text(a);
    note_text(b);
    return __real_strcmp(a, b);
}

int __wrap_puts(const char* text) {
    note_text(text);
    return __real_puts(text);
}

int __wrap_fputs(const char* text, FILE* file) {
    note_text(text);
    return __real_fputs(text, file);
}

size_t __wrap_fwrite(const void* from, size_t size, size_t count, FILE* file) {
    note_use(from, size * count, HostUse::Read);
    return __real_fwrite(from, size, count, file);
}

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

unsigned __wrap_sleep(unsigned seconds) {
    note_sleep(seconds * u64{1'000'000'000});
    return __real_sleep(seconds);
}

int __wrap_usleep(useconds_t microseconds) {
    note_sleep(microseconds * u64{1000});
    return __real_usleep(microseconds);
}

int __wrap_nanosleep(const timespec* time, timespec* left) {
    if (time != nullptr) note_sleep(time->tv_sec * u64{1'000'000'000} + time->tv_nsec);
    return __real_nanosleep(time, left);
}
}
// NOLINTEND(bugprone-reserved-identifier)

}  // namespace gridlens::capture::standin
