#include "app/page_file/export.h"

#include "app/native/tools.h"
#include "app/native/viewer_folder.h"
#include "app/page_file/html.h"
#include "app/page_file/pack.h"
#include "gpu/platform/files.h"

namespace gridlens::page_file {

bool names_page(const std::filesystem::path& path) {
    return extension_of(path) == ".html" || extension_of(path) == ".htm";
}

std::string_view viewer_notice() {
    if (!native::viewer_needs_building()) return {};
    return "The viewer for pages is built first. The first time, this downloads Emscripten and takes some minutes.";
}

Written export_page(std::span<const scene::Scene> scenes, const Choices& choices, const std::filesystem::path& path,
                    Control& control, const Progress& progress) {
    check_scenes(scenes, choices);
    Control building(&control);
    const Viewer viewer = read_viewer(native::viewer_folder(building));
    const Packed packed = pack(scenes, choices, native::tools(), control, progress);
    const std::string html = html_of(packed.bundle, viewer);
    control.throw_if_cancelled();
    write_file(path, html);
    Written written = {.bytes = html.size(), .manifest = packed.manifest};
    for (const page::Entry& entry : packed.bundle.entries) written.ids.push_back(entry.id);
    return written;
}

}  // namespace gridlens::page_file
