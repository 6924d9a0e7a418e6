#include "app/picture/element_values.h"

#include <fmt/format.h>

#include <cmath>

#include "app/picture/sheet.h"

namespace gridlens::picture {

ElementValues values_at(const run::Frame& frame, std::size_t buffer, std::span<const u64> indices) {
    const run::Outcome& outcome = *frame.outcome;
    const Moment* moment = frame.moment();
    const bool derived = moment != nullptr && !moment->cells;
    const Cells& source = moment != nullptr && moment->cells ? *moment->cells : outcome.record.cells;
    const Buffer& array = outcome.job().buffers[buffer];
    const u32 size = array.type.bytes;
    ElementValues values = {size, gather<std::byte>(*source.values[buffer], indices, size),
                            std::vector<bool>(indices.size(), true)};
    if (!derived && !array.set && array.fill != Fill::Unset) return values;

    const auto cells = gather<ElementCell>(*source.elements[buffer], indices);
    const auto before =
        derived ? gather<std::byte>(*moment->values_before[buffer], indices, size) : std::vector<std::byte>();
    for (std::size_t i = 0; i < indices.size(); ++i) {
        const ElementCell& cell = cells[i];
        std::byte* const value = &values.bytes[i * size];
        const bool written =
            cell.writer != 0 &&
            (!derived || is_finished(*moment, outcome.shape(), cell.owner() / outcome.shape().block.count()));
        const bool was_set = array.set ? array.set->has_all(indices[i] * size, size) : array.fill != Fill::Unset;
        values.is_set[i] = written || was_set || (cell.flags & ElementCell::written_earlier) != 0;
        if (!values.is_set[i]) std::fill_n(value, size, std::byte{});
        if (values.is_set[i] && derived && !written) std::copy_n(&before[i * size], size, value);
        if (!derived || moment->elements.empty()) continue;
        const auto patch = moment->elements[buffer].find(static_cast<i64>(indices[i]));
        if (patch == moment->elements[buffer].end() || patch->second.cell.writer == 0) continue;
        std::ranges::copy(patch->second.value, value);
        values.is_set[i] = true;
    }
    return values;
}

std::string short_value(const ValueType& type, std::span<const std::byte> value) {
    std::string text;
    for (const Scalar& scalar : type.scalars) {
        const double number = scalar_number(scalar, value);
        const bool fraction = scalar.kind == ScalarKind::Float && number != std::floor(number);
        if (!text.empty()) text += ',';
        text += !fraction ? value_text({.scalars = {{scalar.kind, scalar.bytes, scalar.offset, ""}}}, value)
                : std::abs(number) < 100 ? fmt::format("{:.3g}", number)
                                         : fmt::format("{:.1f}", number);
    }
    return text;
}

}  // namespace gridlens::picture
