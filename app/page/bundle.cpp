#include "app/page/bundle.h"

#include <fmt/format.h>

#include "gpu/base/hash.h"
#include "gpu/capture/format/archive.h"

namespace gridlens::page {

// Archive finds these by their arguments, so they cannot be in an unnamed namespace.
inline void fields(capture::Archive& a, Entry& v) { a(v.id, v.title, v.topic, v.summary, v.text); }
inline void fields(capture::Archive& a, Compiled& v) { a(v.kind, v.text); }
inline void fields(capture::Archive& a, Bundle& v) { a(v.title, v.id, v.entries, v.compiled); }

std::string ptx_key(const source::CompileInput& input, bool optimised) {
    std::string headers;
    for (const auto& [name, text] : input.headers) headers += digest(name) + digest(text);
    return fmt::format("{}-{}", optimised ? source::optimised_key(input) : source::content_key(input), digest(headers));
}

std::string bundle_bytes(const Bundle& bundle) {
    capture::Archive archive;
    archive(const_cast<Bundle&>(bundle));
    return archive.bytes();
}

Bundle read_bundle(std::string_view bytes) {
    try {
        capture::Archive archive(bytes, 1);
        Bundle bundle;
        archive(bundle);
        capture::insist(archive.at_end() && !bundle.entries.empty());
        return bundle;
    } catch (const capture::Damaged&) {
        throw BadInput("This page is damaged or cut short. Get a new copy of it.");
    }
}

scene::Scene scene_of(const Entry& entry) {
    scene::Scene scene = scene::parse_scene(entry.text, entry.id);
    std::tie(scene.title, scene.topic, scene.summary) = std::tie(entry.title, entry.topic, entry.summary);
    return scene;
}

}  // namespace gridlens::page
