// Changes that leave most of an input's form whole, and so get further than random bytes do.
#include <algorithm>
#include <cctype>

#include "gpu/base/numbers.h"
#include "tests/fuzz/targets/targets.h"

namespace gridlens::fuzz {
namespace {

struct Stretch {
    std::size_t first = 0, size = 0;
};

bool in_number(unsigned char c) { return std::isdigit(c) != 0; }
bool in_word(unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '%' || c == '$'; }
bool in_line(unsigned char c) { return c != '\n'; }

/// The run of such bytes that is at `at`, or else next after it.
Stretch run_of(std::string_view bytes, std::size_t at, bool (*belongs)(unsigned char)) {
    while (at < bytes.size() && !belongs(bytes[at])) ++at;
    std::size_t end = at;
    while (at > 0 && belongs(bytes[at - 1])) --at;
    while (end < bytes.size() && belongs(bytes[end])) ++end;
    return {at, end - at};
}

/// Small, or beside a power of two at which some type ends.
u64 awkward_number(std::mt19937& random) {
    if (random() % 2 == 0) return random() % 9;
    const u64 bits = 8 * (1 + random() % 8);
    const u64 power = u64{1} << (bits - 1);
    const u64 edge = random() % 2 == 0 ? power : 2 * power;
    return edge - random() % 2;
}

std::string leb128(u64 number) {
    std::string bytes;
    for (; number >= 0x80; number >>= 7) bytes += static_cast<char>(number | 0x80);
    return bytes += static_cast<char>(number);
}

}  // namespace

std::string mutated(std::string bytes, std::mt19937& random) {
    if (bytes.empty()) return leb128(awkward_number(random));
    const std::size_t at = random() % bytes.size(), other = random() % bytes.size();
    const auto part = [&bytes](Stretch stretch) { return bytes.substr(stretch.first, stretch.size); };
    const auto put = [&bytes](Stretch stretch, const std::string& text) {
        bytes.replace(stretch.first, stretch.size, text);
    };
    const bool is_text = bytes.find('\0') == std::string::npos;
    switch (is_text ? 3 + random() % 9 : random() % 6) {
        case 0:
        case 1: put({at, 1}, leb128(awkward_number(random))); break;
        case 2: bytes[at] = static_cast<char>(bytes[at] + (random() % 2 == 0 ? 1 : -1)); break;
        case 3: bytes[at] = bytes[other]; break;
        case 4: bytes[at] = static_cast<char>(random()); break;
        case 5: put({at, random() % 8}, other % 2 == 0 ? part({other, other % 24}) : ""); break;
        case 6:
        case 7: put(run_of(bytes, at, in_number), std::to_string(awkward_number(random))); break;
        case 8:
        case 9: put(run_of(bytes, at, in_word), part(run_of(bytes, other, in_word))); break;
        case 10: put(run_of(bytes, at, in_line), ""); break;
        default: put({run_of(bytes, at, in_line).first, 0}, part(run_of(bytes, other, in_line)) + '\n');
    }
    return bytes;
}

}  // namespace gridlens::fuzz
