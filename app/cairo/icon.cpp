#include "app/cairo/icon.h"

#include <cairo.h>

#include <memory>

#include "app/resources/resources.h"

namespace gridlens::cairo {

Icon icon() {
    std::string_view png = resources::files().at("assets/icon.png");
    const auto read = [](void* from, unsigned char* to, unsigned count) {
        auto& rest = *static_cast<std::string_view*>(from);
        rest.remove_prefix(rest.copy(reinterpret_cast<char*>(to), count));
        return CAIRO_STATUS_SUCCESS;
    };
    const std::unique_ptr<cairo_surface_t, decltype(&cairo_surface_destroy)> image(
        cairo_image_surface_create_from_png_stream(read, &png), cairo_surface_destroy);
    Icon result = {cairo_image_surface_get_width(image.get()), cairo_image_surface_get_height(image.get())};
    const u8* bgra = cairo_image_surface_get_data(image.get());
    for (int pixel = 0; pixel < result.width * result.height; ++pixel, bgra += 4)
        result.rgba.insert(result.rgba.end(), {bgra[2], bgra[1], bgra[0], bgra[3]});
    return result;
}

}  // namespace gridlens::cairo
