#include "app/picture/value_colours.h"

#include <cmath>
#include <cstring>
#include <limits>

#include "app/picture/recent.h"

namespace gridlens::picture {
namespace {

/// Of finite numbers. It is empty while `low` is above `high`.
struct NumberRange {
    double low = std::numeric_limits<double>::infinity(), high = -low;

    void add(double number) {
        if (!std::isfinite(number)) return;
        low = std::min(low, number);
        high = std::max(high, number);
    }
};

template <class Number>
void add_numbers(NumberRange& range, std::span<const std::byte> values, u64 offset, u64 stride) {
    for (u64 at = offset; at + sizeof(Number) <= values.size(); at += stride) {
        Number number;
        std::memcpy(&number, &values[at], sizeof number);
        range.add(static_cast<double>(number));
    }
}

void add_numbers(NumberRange& range, const Scalar& scalar, u32 stride, std::span<const std::byte> values) {
    // The commonest types are read without a call for each number.
    const auto is = [&](ScalarKind kind, u32 bytes) { return scalar.kind == kind && scalar.bytes == bytes; };
    if (is(ScalarKind::Float, 4)) return add_numbers<float>(range, values, scalar.offset, stride);
    if (is(ScalarKind::Signed, 4)) return add_numbers<i32>(range, values, scalar.offset, stride);
    if (is(ScalarKind::Unsigned, 1)) return add_numbers<u8>(range, values, scalar.offset, stride);
    for (u64 at = 0; at + stride <= values.size(); at += stride) range.add(scalar_number(scalar, values.subspan(at)));
}

/// Of the first `count` scalars of every element.
NumberRange range_in(const std::shared_ptr<const Store>& store, const Buffer& buffer, std::size_t count) {
    using Key = std::tuple<Identity, const Store*, std::vector<Scalar>, u32>;
    thread_local Recent<Key, NumberRange, 32> recent;
    const std::span<const Scalar> scalars = std::span(buffer.type.scalars).first(count);
    const u32 size = buffer.type.bytes;
    return recent.get({{store}, store.get(), {scalars.begin(), scalars.end()}, size}, [&] {
        const u64 at_once = ceil_div(u64{4} << 20, size), elements = buffer.elements();
        NumberRange range;
        for (u64 first = 0; first < elements; first += at_once) {
            const auto values = store->cells<std::byte>(first * size, std::min(at_once, elements - first) * size);
            for (const Scalar& scalar : scalars) add_numbers(range, scalar, size, values);
        }
        return range;
    });
}

bool has_picture(const run::Outcome& outcome) {
    return std::ranges::any_of(outcome.scene->buffers,
                               [](const scene::BufferSpec& spec) { return spec.image.has_value(); });
}

bool holds_bytes(const ValueType& type) {
    const auto is_byte = [](const Scalar& scalar) { return scalar.bytes == 1 && scalar.kind != ScalarKind::Bool; };
    return !type.scalars.empty() && std::ranges::all_of(type.scalars, is_byte);
}

ValueScale ramp_of(const Scalar& scalar, NumberRange range) {
    if (range.low > range.high) range = {0, 0};
    return {ValueScale::Kind::Ramp, {scalar}, range.low, range.high};
}

double share_of(double number, double low, double high) {
    // The halves of two finite numbers have a finite difference.
    return low == high ? 0 : std::clamp((number / 2 - low / 2) / (high / 2 - low / 2), 0.0, 1.0);
}

u8 level_of(double number, double low, double high) {
    return static_cast<u8>(std::lround(255 * share_of(number, low, high)));
}

constexpr Colour not_a_number = rgb(0xff00ff);

}  // namespace

Colour ValueScale::colour(double number) const {
    if (std::isnan(number)) return not_a_number;
    if (kind != Kind::Ramp) {
        const u8 level = level_of(number, low, high);
        return {level, level, level, 255};
    }
    constexpr Colour pale = rgb(0xeef3f8);
    const bool has_both_signs = low < 0 && high > 0, is_orange = has_both_signs && number < 0;
    const auto share = static_cast<float>(has_both_signs ? share_of(std::abs(number), 0, std::max(-low, high))
                                                         : share_of(number, low, high));
    const Colour middle = rgb(is_orange ? 0xf19a4b : 0x62a5d6), dark = rgb(is_orange ? 0x8a3204 : 0x0b3270);
    return share < 0.5F ? blend(pale, middle, 2 * share) : blend(middle, dark, 2 * share - 1);
}

Colour ValueScale::colour(std::span<const std::byte> cell) const {
    if (scalars.empty()) return colour(low);
    if (kind != Kind::Rgb) return colour(scalar_number(scalars[0], cell));
    const std::array numbers = {scalar_number(scalars[0], cell), scalar_number(scalars[1], cell),
                                scalar_number(scalars[2], cell)};
    if (std::ranges::any_of(numbers, [](double number) { return std::isnan(number); })) return not_a_number;
    return {level_of(numbers[0], low, high), level_of(numbers[1], low, high), level_of(numbers[2], low, high), 255};
}

std::optional<u32> elements_in_pixel(const run::Outcome& outcome, std::size_t buffer) {
    const Buffer& array = outcome.job().buffers[buffer];
    if (array.shape.size() != 3 || !array.type.is_scalar() || array.elements() == 0) return std::nullopt;
    const u64 last = array.shape[2];
    const bool is_pixel = last == 3 || ((last == 1 || last == 4) && (holds_bytes(array.type) || has_picture(outcome)));
    return is_pixel ? std::optional(static_cast<u32>(last)) : std::nullopt;
}

ValueScale value_scale(const run::Frame& frame, std::size_t buffer, bool as_pixels) {
    const run::Outcome& outcome = *frame.outcome;
    const Buffer& array = outcome.job().buffers[buffer];
    const ValueType& type = array.type;
    if (type.scalars.empty()) return {};
    const bool may_be_picture = has_picture(outcome) && array.shape.size() > 1;
    const bool has_channels =
        (type.scalars.size() == 3 || type.scalars.size() == 4) && (holds_bytes(type) || may_be_picture);
    ValueScale scale = {ValueScale::Kind::Grey, {type.scalars[0]}, 0, 255};
    if (has_channels) scale.scalars.assign(type.scalars.begin(), type.scalars.begin() + 3);
    const std::size_t counted = scale.scalars.size();
    if (as_pixels && elements_in_pixel(outcome, buffer) >= 3U) {
        scale.scalars.resize(3, type.scalars[0]);
        for (u32 channel = 1; channel < 3; ++channel) scale.scalars[channel].offset += channel * type.bytes;
    }
    const bool is_rgb = scale.scalars.size() == 3;
    if (is_rgb) scale.kind = ValueScale::Kind::Rgb;
    if (holds_bytes(type) && (is_rgb || may_be_picture)) {
        for (Scalar& scalar : scale.scalars)
            scalar.kind = ScalarKind::Unsigned;  // as the file has them, also in a char
        return scale;
    }

    NumberRange range = range_in(outcome.record.cells.values[buffer], array, counted);
    if (const Moment* moment = frame.moment()) {
        const NumberRange before = range_in(moment->values_before[buffer], array, counted);
        range.add(before.low);
        range.add(before.high);
    }
    const bool is_grey_bytes =
        holds_bytes(type) && type.is_scalar() && type.scalars[0].kind == ScalarKind::Unsigned && range.high > 1;
    if (!is_rgb && !is_grey_bytes && (!may_be_picture || range.low < 0)) return ramp_of(type.scalars[0], range);
    // Rounding can leave a blurred white a little above the top.
    constexpr double slack = 1.001;
    scale.high = range.high <= slack ? 1 : range.high <= 255 * slack ? 255 : range.high;
    return scale;
}

ValueScale ramp_over(const ValueType& type, std::span<const std::byte> values) {
    if (type.scalars.empty()) return {};
    NumberRange range;
    add_numbers(range, type.scalars[0], type.bytes, values);
    return ramp_of(type.scalars[0], range);
}

Colour ink_on(Colour colour) {
    return 299 * colour.r + 587 * colour.g + 114 * colour.b > 135'000 ? rgb(0x000000) : rgb(0xffffff);
}

}  // namespace gridlens::picture
