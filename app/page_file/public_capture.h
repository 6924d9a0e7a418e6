// A captured program, as a page holds it.
#pragma once

#include "app/page_file/public_scene.h"

namespace gridlens::page_file {

/// Of the memory that launches started from. Those that the deck shows may take eight times as much.
inline constexpr u64 most_capture_bytes = u64{8} << 20;

/// Throws BadInput unless `choices` allow a program's data, or Unsupported if the opening launch has too much of it.
PublicScene public_capture(const scene::Scene& scene, const std::string& id, const Choices& choices,
                           const run::Tools& tools);

/// Throws as public_capture() does for `choices`, at once.
void require_consent(const scene::Scene& scene, const Choices& choices);

}  // namespace gridlens::page_file
