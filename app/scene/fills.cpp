#include "app/scene/fills.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "gpu/base/error.h"
#include "gpu/base/reals.h"
#include "gpu/base/system.h"
#include "gpu/base/text.h"
#include "gpu/record/repeated_store.h"

namespace gridlens::scene {
namespace {

/// None if the scalar cannot hold the number.
std::optional<u64> bits_of(Number number, const Scalar& scalar) {
    const double real = real_of(number);
    if (scalar.kind == ScalarKind::Float) {
        if (scalar.bytes == 8) return std::bit_cast<u64>(real);
        constexpr double past_half = 65520, past_float = 0x1.ffffffp127;  // the least that round to infinity
        if (std::abs(real) >= (scalar.bytes == 4 ? past_float : past_half)) return std::nullopt;
        return scalar.bytes == 4 ? std::bit_cast<u32>(static_cast<float>(real)) : half_bits(real);
    }
    if (std::holds_alternative<double>(number) && (real != std::floor(real) || std::abs(real) >= 0x1p63))
        return std::nullopt;
    const i64 whole = std::visit([](auto value) { return static_cast<i64>(value); }, number);
    const bool is_signed = scalar.kind == ScalarKind::Signed;
    const u32 digits = scalar.kind == ScalarKind::Pointer ? 0
                       : scalar.kind == ScalarKind::Bool  ? 1
                                                          : std::min(scalar.bytes * 8 - (is_signed ? 1 : 0), 63U);
    const i64 rest = whole >> digits;
    return rest == 0 || (is_signed && rest == -1) ? std::optional<u64>(whole) : std::nullopt;
}

void put_bits(std::byte* element, const Scalar& scalar, u64 bits) {
    std::memcpy(element + scalar.offset, &bits, std::min(scalar.bytes, 8U));
}

std::vector<std::byte> listed_pattern(const BufferSpec& spec, const Buffer& buffer) {
    const ValueType& type = buffer.type;
    const u64 count = spec.values.size(), each = type.scalars.size();
    if (count % each != 0) {
        throw BadInput(fmt::format("{}: the fill of {} has {}, and each {} takes {}", spec.place, spec.name,
                                   counted(count, "value"), type.name, each));
    }
    // Where the size can change, the list is repeated or cut to suit it.
    const auto is_fixed = [](const Expression& size) { return names_in(size.root).empty(); };
    if (!spec.guessed && std::ranges::all_of(spec.shape, is_fixed) && buffer.elements() * each % count != 0) {
        throw BadInput(fmt::format("{}: the fill of {} has {}, and the buffer holds {}", spec.place, spec.name,
                                   counted(count, "value"), grouped(buffer.elements() * each)));
    }
    std::vector<std::byte> pattern(count / each * type.bytes);
    for (u64 at = 0; at < count; ++at) {
        const Scalar& scalar = type.scalars[at % each];
        const std::optional<u64> bits = bits_of(spec.values[at], scalar);
        if (!bits) {
            throw BadInput(fmt::format("{}: the fill of {} has the value {}, which does not fit {}{}", spec.place,
                                       spec.name, number_text(spec.values[at]), type.name, scalar.path));
        }
        put_bits(&pattern[at / each * type.bytes], scalar, *bits);
    }
    return pattern;
}

u64 numbers_in_pixel(const Buffer& buffer) {
    return saturating_mul(buffer.type.scalars.size(), buffer.shape.size() == 3 ? buffer.shape[2] : 1);
}

/// A buffer without an alpha channel has the picture on white. Grey is the luma of Rec. 601.
std::array<u8, 4> channels_of(const u8* rgba, u32 channels) {
    std::array pixel = {rgba[0], rgba[1], rgba[2], rgba[3]};
    if (channels == 4) return pixel;
    for (u8& part : std::span(pixel).first(3)) part = static_cast<u8>(255 - ((255 - part) * rgba[3] + 127) / 255);
    if (channels == 1) pixel[0] = static_cast<u8>((299 * pixel[0] + 587 * pixel[1] + 114 * pixel[2] + 500) / 1000);
    return pixel;
}

std::vector<std::byte> image_pattern(const BufferSpec& spec, const Buffer& buffer) {
    const ValueType& type = buffer.type;
    const auto [width, height, channels] = image_layout(spec, buffer);
    if (!has_room(buffer.bytes() + u64{width} * height * 4)) {
        throw Unsupported(fmt::format("{}: the picture in {} needs {} of memory, which this computer cannot spare",
                                      spec.place, spec.name, byte_size(buffer.bytes())));
    }
    std::vector<std::array<u64, 256>> tables;  // for each scalar, the bits of each level
    for (const Scalar& scalar : type.scalars) {
        std::array<u64, 256>& table = tables.emplace_back();
        // A signed char takes the byte as it is.
        for (i64 level = 0; level < 256; ++level)
            table[level] = scalar.kind == ScalarKind::Bool ? level / 128 : bits_of(level, scalar).value_or(level);
    }
    const Pixels pixels = spec.image->image->scaled(width, height);
    std::vector<std::byte> pattern(buffer.bytes());
    std::byte* element = pattern.data();
    for (std::size_t at = 0, part = 0; at < pixels.rgba.size(); at += 4) {
        const std::array<u8, 4> pixel = channels_of(&pixels.rgba[at], channels);
        for (const u8 level : std::span(pixel).first(channels)) {
            put_bits(element, type.scalars[part], tables[part][level]);
            if (++part < tables.size()) continue;
            part = 0;
            element += type.bytes;
        }
    }
    return pattern;
}

}  // namespace

bool can_hold_image(const Buffer& buffer) {
    const u64 channels = numbers_in_pixel(buffer);
    const bool has_pointer = std::ranges::count(buffer.type.scalars, ScalarKind::Pointer, &Scalar::kind) > 0;
    const std::size_t sizes = buffer.shape.size();
    return (sizes == 2 || sizes == 3) && (channels == 1 || channels == 3 || channels == 4) && !has_pointer;
}

ImageLayout image_layout(const BufferSpec& spec, const Buffer& buffer) {
    const std::vector<u64>& shape = buffer.shape;
    if (!can_hold_image(buffer)) {
        throw BadInput(
            fmt::format("{}: {} is {}[{}], and a picture needs the shape [rows, columns] for grey, "
                        "or [rows, columns, 3] for RGB",
                        spec.place, spec.name, buffer.type.name, fmt::join(shape, "][")));
    }
    if (buffer.elements() == 0) return {};
    return {static_cast<u32>(shape[1]), static_cast<u32>(shape[0]), static_cast<u32>(numbers_in_pixel(buffer))};
}

std::shared_ptr<const Store> contents_of(const BufferSpec& spec, const Buffer& buffer) {
    if ((spec.values.empty() && !spec.image) || buffer.elements() > most_elements) return nullptr;
    if (buffer.type.scalars.empty())
        throw BadInput(
            fmt::format("{}: {} holds no numbers, so {} cannot be filled", spec.place, buffer.type.name, spec.name));
    return std::make_shared<RepeatedStore>(spec.image ? image_pattern(spec, buffer) : listed_pattern(spec, buffer),
                                           buffer.bytes());
}

}  // namespace gridlens::scene
