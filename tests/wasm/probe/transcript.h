// All that the core makes of a page's scene, as text that is the same on every target.
#pragma once

#include <string>
#include <string_view>

namespace gridlens::test {

/// For the first scene of a page's bundle: the record, the verdict and the drawn words of each step, and then the
/// record and the verdict of each launch, and with each switch turned over.
std::string transcript_of(std::string_view bundle_bytes);

}  // namespace gridlens::test
