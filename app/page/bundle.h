// What a page carries besides the viewer: its scenes, and their code compiled ahead. The desktop program writes a
// bundle, and only the viewer in the same HTML file reads it.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "app/run/tools.h"

namespace gridlens::page {

struct Entry {
    std::string id;  ///< for the page's address: small letters, digits and hyphens, and unique in the bundle
    std::string title, topic, summary;
    std::string text;  ///< of a scene that needs no other file
};

/// What the compiler gave for one input.
struct Compiled {
    enum class Kind : u8 { Output, CompileError, Unsupported };
    Kind kind = Kind::Output;
    std::string text;  ///< PTX, what ptxas reported, or the error's message
};

struct Bundle {
    std::string title;
    std::string id;  ///< the same for every export of the same list of scenes, so that progress can be kept under it
    std::vector<Entry> entries;                ///< at least one, in the author's order
    std::map<std::string, Compiled> compiled;  ///< by ptx_key() or source::usage_key()
};

/// Names the PTX of a source and its carried headers.
std::string ptx_key(const source::CompileInput& input, bool optimised);

std::string bundle_bytes(const Bundle& bundle);
/// Throws BadInput if the bytes are damaged or cut short.
Bundle read_bundle(std::string_view bytes);

/// A lesson, a scene or a capture. An exercise's solution is empty if the author left it out.
scene::Scene scene_of(const Entry& entry);

}  // namespace gridlens::page
