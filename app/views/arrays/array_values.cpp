#include "app/views/arrays/array_values.h"

#include "app/picture/element_values.h"
#include "app/views/arrays/array_words.h"

namespace gridlens::views::arrays {

std::vector<Content> ArrayValues::contents(const run::Frame& at, std::span<const u64> indices) const {
    std::vector<Content> all(indices.size());
    if (use.array.buffer) {
        const picture::ElementValues values = picture::values_at(at, *use.array.buffer, indices);
        for (std::size_t i = 0; i < all.size(); ++i) all[i].bytes.assign(values[i].begin(), values[i].end());
        return all;
    }
    const u64 size = use.array.type.bytes;
    for (std::size_t i = 0; i < all.size(); ++i) {
        if (const auto found = lit.contents.find(static_cast<u32>(indices[i])); found != lit.contents.end()) {
            all[i] = found->second;
        } else if (lit.rest) {
            all[i].bytes = lit.rest->cells<std::byte>(indices[i] * size, size);
        }
    }
    return all;
}

std::string ArrayValues::label_of(const Content& content) const {
    if (is_hidden()) return "?";
    return content.bytes.empty() ? content.text : picture::short_value(use.array.type, content.bytes);
}

picture::ValueScale ArrayValues::scale(std::span<const Content> shown) const {
    if (use.array.buffer) return picture::value_scale(frame, *use.array.buffer);
    if (origin != nullptr && origin->array.buffer && origin->array.type == use.array.type)
        return picture::value_scale(frame, *origin->array.buffer);
    std::vector<std::byte> bytes;
    for (const Content& content : shown) bytes.insert(bytes.end(), content.bytes.begin(), content.bytes.end());
    return picture::ramp_over(use.array.type, bytes);
}

std::vector<CellValue> ArrayValues::cells(std::span<const u64> indices) const {
    const std::vector<Content> shown = contents(frame, indices);
    std::vector<CellValue> all(indices.size());
    for (std::size_t i = 0; i < all.size(); ++i) all[i].label = label_of(shown[i]);
    if (frame.view.colouring == scene::Colouring::Value && !is_hidden()) {
        const picture::ValueScale colours = scale(shown);
        for (std::size_t i = 0; i < all.size(); ++i) {
            if (!shown[i].bytes.empty()) all[i].colour = colours.colour(shown[i].bytes);
        }
    }
    if (!use.array.buffer || fault_key({}).empty()) return all;
    run::Frame plain = frame;
    plain.view.colouring = scene::Colouring::Block;  // a sheet of pixels would count pixels, not elements
    const std::vector<picture::CellCode> codes = codes_of(picture::memory_sheet(plain, *use.array.buffer, {}), indices);
    for (std::size_t i = 0; i < all.size(); ++i) {
        if (codes[i].state() >= picture::CellState::Unwritten) all[i].fault = codes[i];
    }
    return all;
}

std::vector<std::string> ArrayValues::sample_labels() const {
    constexpr u64 samples = 48;
    const u64 elements = use.array.elements(), count = std::min(elements, samples);
    std::vector<u64> indices;
    for (u64 i = 1; i <= count; ++i) indices.push_back(elements * i / count - 1);
    run::Frame end = frame;
    end.stop = nullptr;
    std::vector<std::string> labels(count);
    std::ranges::transform(contents(end, indices), labels.begin(),
                           [this](const Content& any) { return label_of(any); });
    return labels;
}

std::string ArrayValues::tip(u32 index) const {
    std::string name = element_text(use.array, index);
    const Content content = contents(frame, std::array<u64, 1>{index})[0];
    if (is_hidden()) return name;
    if (!content.bytes.empty()) return name + " = " + value_text(use.array.type, content.bytes);
    if (content.text == "?") return name + " was made from a value that is not set";
    if (!content.text.empty()) return name + " = " + content.text;
    return use.array.buffer || use.role == Role::Shared ? name + " is not set" : name;
}

std::vector<KeyEntry> ArrayValues::fault_key(const Theme& theme) const {
    std::vector<KeyEntry> entries;
    if (!use.array.buffer || frame.view.hidden) return entries;
    const auto blames = [this](FindingKind kind) {
        return frame.outcome->verdict.blames(frame.outcome->setup.launch, *use.array.buffer, kind);
    };
    if (!frame.stop && blames(FindingKind::Unwritten)) entries.push_back({"never written", theme.warning_wash});
    for (const picture::ElementFault& fault : picture::element_faults) {
        if (blames(fault.kind))
            entries.push_back({std::string(fault.legend), look_of(picture::CellCode(fault.state), theme).plain});
    }
    return entries;
}

}  // namespace gridlens::views::arrays
