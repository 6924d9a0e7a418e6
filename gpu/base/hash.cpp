#include "gpu/base/hash.h"

#include <fmt/format.h>

#define XXH_INLINE_ALL  // so that there is no library to link
#ifdef __wasm__         // xxhash.h would include this header as C, which it is not
#include <emscripten.h>
#endif
#include <xxhash.h>

namespace gridlens {

std::string digest(std::string_view bytes) {
    const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
    return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace gridlens
