#include "app/page_file/least_pictures.h"

#include <set>

#include "app/figure/carry.h"
#include "app/page_file/combinations.h"

namespace gridlens::page_file {
namespace {

/// The widths and the heights that buffers give a picture.
struct PictureSizes {
    std::set<u32> widths, heights;

    void add(const scene::BufferSpec& buffer, const scene::Values& values) {
        const auto side = [&](std::size_t axis) {
            return static_cast<u32>(std::clamp<i64>(evaluate_integer(buffer.shape[axis], values), 1, INT32_MAX));
        };
        try {
            const u32 width = side(1), height = side(0);
            widths.insert(width);
            heights.insert(height);
        } catch (const BadInput&) {
            return;  // the page shows that error, and needs no picture for it
        }
    }
    u32 width() const { return widths.empty() ? 1 : *widths.rbegin(); }
    u32 height() const { return heights.empty() ? 1 : *heights.rbegin(); }
};

/// Each way to put the sliders and switches that the buffer's rows and columns depend on at an end of their ranges.
std::vector<scene::Values> extremes_for(const scene::Scene& scene, const scene::BufferSpec& buffer) {
    constexpr std::size_t most_extremes = 256;
    std::vector<scene::Values> extremes = {scene.deck.current.state.setup.values};
    for (const scene::Expression& side : std::span(buffer.shape).first(2)) {
        for (const std::string& name : names_in(side.root)) {
            if (extremes.size() == most_extremes) break;
            const auto slider = std::ranges::find(scene.sliders, name, &scene::Slider::name);
            const bool is_slider = slider != scene.sliders.end();
            for (const scene::Values& before : std::exchange(extremes, {})) {
                extremes.emplace_back(before)[name] = is_slider ? slider->min : 0;
                extremes.emplace_back(before)[name] = is_slider ? slider->max : 1;
            }
        }
    }
    return extremes;
}

scene::Pixels least_pixels(const scene::Image& image, const PictureSizes& stated, const PictureSizes& possible) {
    const auto count = [](const scene::Pixels& pixels) { return u64{pixels.width} * pixels.height; };
    const scene::Pixels& needed = image.level_for(stated.width(), stated.height());
    if (possible.widths.size() == 1 && possible.heights.size() == 1) {
        const bool is_smaller = u64{possible.width()} * possible.height() <= count(needed);
        return is_smaller ? image.scaled(possible.width(), possible.height()) : needed;
    }
    for (u32 width = possible.width(), height = possible.height(); width + height > 0; width /= 2, height /= 2) {
        const scene::Pixels& level = image.level_for(width, height);
        if (count(level) <= count(needed)) break;
        if (count(level) <= most_spare_pixels) return level;
    }
    return needed;
}

}  // namespace

std::string keep_least_pictures(scene::Scene& scene) {
    struct Uses {
        PictureSizes stated, possible;
    };
    std::map<std::shared_ptr<const scene::Image>, Uses> uses;
    for (const scene::BufferSpec& buffer : scene.buffers) {
        if (!buffer.image) continue;
        auto& [stated, possible] = uses[buffer.image->image];
        if (buffer.shape.size() < 2) continue;
        for (const scene::Values& values : stated_values(scene)) {
            stated.add(buffer, values);
            possible.add(buffer, values);
        }
        for (const scene::Values& values : extremes_for(scene, buffer)) possible.add(buffer, values);
    }
    for (const auto& [image, sizes] : uses) {
        const auto least = std::make_shared<scene::Image>(least_pixels(*image, sizes.stated, sizes.possible));
        for (scene::BufferSpec& buffer : scene.buffers) {
            if (buffer.image && buffer.image->image == image) buffer.image = {buffer.image->name, {}, least};
        }
    }
    return figure::picture_list(scene);
}

}  // namespace gridlens::page_file
