#include "app/guess/names.h"

#include <algorithm>

#include "gpu/base/text.h"
#include "gpu/source/tokens.h"

namespace gridlens::guess {

bool has_part(std::string_view name, std::initializer_list<std::string_view> parts) {
    return std::ranges::any_of(parts, [&](std::string_view part) { return lowered(name).find(part) != name.npos; });
}

std::optional<i64> small_value_for(std::string_view name) {
    if (has_part(name, {"offset", "shift", "start", "begin", "first", "pad", "seed"})) return 1;
    if (has_part(name, {"radius", "stride", "halo", "scale", "factor"}) || lowered(name) == "step") return 2;
    if (has_part(name, {"mask", "filter", "kernel", "window", "channel", "value", "alpha"}) ||
        lowered(name).starts_with("ksize"))
        return 3;
    if (has_part(name, {"iter", "steps", "repeat", "times"})) return 5;
    return std::nullopt;
}

std::optional<int> axis_suggested_by(std::string_view name) {
    const std::string word = lowered(name);
    const auto lettered = [&](char axis) {  // nx, dimX, size_x, xsize
        if (word.size() < 2) return false;
        const bool apart =
            word.size() == 2 || name.back() != axis || word[word.size() - 2] == '_' || has_part(name, {"dim", "size"});
        return (word.back() == axis && apart) || (word[0] == axis && has_part(name, {"dim", "size", "len", "max"}));
    };
    if (has_part(name, {"col", "width"}) || word == "w" || lettered('x')) return 0;
    if (has_part(name, {"row", "height"}) || word == "h" || lettered('y')) return 1;
    if (has_part(name, {"depth", "slice", "batch", "plane"}) || word == "d" || lettered('z')) return 2;
    return std::nullopt;
}

bool sounds_like_size(std::string_view name) {
    if (small_value_for(name) || sounds_like_pitch(name)) return false;
    return axis_suggested_by(name) || lowered(name).starts_with('n') || source::is_one_of(lowered(name), {"m", "k"}) ||
           has_part(name, {"size", "len", "count", "dim", "total", "elem", "many"});
}

bool sounds_like_pitch(std::string_view name) { return has_part(name, {"pitch", "stride"}) || name.starts_with("ld"); }

bool sounds_like_ceil_div(std::string_view name) {
    return lowered(name) == "ceil" || (has_part(name, {"div"}) && has_part(name, {"ceil", "up", "cdiv"}));
}

std::string real_value_for(std::string_view name) {
    if (has_part(name, {"eps", "tol"})) return "0.00001";
    if (has_part(name, {"dt", "step", "rate", "delta"}) || source::is_one_of(name, {"dx", "dy", "dz", "h", "lr"}))
        return "0.1";
    return has_part(name, {"beta", "thresh", "prob", "min", "low"}) ? "0.5" : "2.0";
}

}  // namespace gridlens::guess
