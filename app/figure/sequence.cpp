#include "app/figure/sequence.h"

#include <fmt/format.h>

#include <charconv>

#include "app/scene/prose.h"
#include "gpu/base/text.h"

namespace gridlens::figure {

Sequence slider_sequence(const scene::Scene& scene, const scene::Setup& setup, std::string_view text) {
    const std::size_t equals = text.find('=');
    Sequence sequence;
    sequence.slider = trimmed(text.substr(0, equals));
    if (!setup.values.contains(sequence.slider)) {
        throw BadInput(fmt::format("the scene has no slider or switch named {}{}", sequence.slider,
                                   scene::suggestion(sequence.slider, scene::value_names(scene))));
    }
    const auto add = [&](i64 from, i64 to) {
        if (scene::is_switch(scene, sequence.slider) && (std::min(from, to) < 0 || std::max(from, to) > 1))
            throw BadInput(fmt::format("{} is a switch, so its values are 0 and 1", sequence.slider));
        for (i64 value = from;; value += from < to ? 1 : -1) {
            if (sequence.values.size() == most_pages) {
                throw Unsupported(fmt::format(
                    "{0} would take more than {1} values, which is the limit of pages; name fewer, as in {0}=1..20",
                    sequence.slider, grouped(most_pages)));
            }
            sequence.values.push_back(value);
            if (value == to) return;
        }
    };
    if (equals == std::string_view::npos) {
        const auto slider = std::ranges::find(scene.sliders, sequence.slider, &scene::Slider::name);
        slider != scene.sliders.end() ? add(slider->min, slider->max) : add(0, 1);
        return sequence;
    }
    for (const scene::ValueRange& range :
         scene::parse_choices(text.substr(equals + 1), "the values of " + sequence.slider))
        add(evaluate_integer(range.from, setup.values), evaluate_integer(range.to, setup.values));
    if (sequence.values.empty()) throw BadInput(fmt::format("give {0} some values, as in {0}=1..8", sequence.slider));
    return sequence;
}

void keep_range(Sequence& sequence, std::string_view text) {
    const auto reads = [](std::string_view digits, u64& number) {
        digits = trimmed(digits);
        const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
        return digits.empty() || (error == std::errc() && end == digits.data() + digits.size());
    };
    const std::size_t dots = text.find("..");
    const bool valid = reads(text.substr(0, dots), sequence.first) &&
                       reads(dots == std::string_view::npos ? text : text.substr(dots + 2), sequence.last);
    if (!valid || sequence.first < 1 || sequence.last < sequence.first)
        throw BadInput(fmt::format("a range of pages counts from 1 and goes upwards, such as 3..10, not {}", text));
}

}  // namespace gridlens::figure
