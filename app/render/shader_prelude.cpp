#include "app/render/shader_prelude.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>

#include <cstddef>

#include "app/picture/cell_rule.h"
#include "app/picture/theme.h"

namespace gridlens::render {
namespace {

struct Constant {
    template <class T>
    Constant(std::string_view name, T value) {
        if constexpr (std::is_floating_point_v<T>) {
            line = fmt::format("const float {} = float({});\n", name, value);
        } else {
            line = fmt::format("const uint {} = {}u;\n", name, static_cast<u32>(value));
        }
    }
    std::string line;
};

// shaders/cell.glsl reads a cell as four words.
static_assert(offsetof(ThreadCell, thread) == 4 && offsetof(ThreadCell, sm) / 4 == 3);
static_assert(offsetof(ElementCell, reader) == 4 && offsetof(ElementCell, flags) == 8 &&
              offsetof(ElementCell, sm) == 12);
static_assert(picture::fault_state_count <= 3, "Summary::faults in shaders/code.glsl needs a part for each state");

}  // namespace

std::string shader_prelude() {
    using namespace picture;
    using enum CellState;
    using enum CellShape;
    using scene::Colouring;
    // clang-format off
    const std::vector<Constant> constants = {
        {"EMPTY", Empty}, {"PENDING", Pending}, {"IDLE", Idle}, {"READ", Read}, {"WRITTEN", Written},
        {"MASKED", Masked}, {"UNWRITTEN", Unwritten}, {"FIRST_FAULT_STATE", first_fault_state},
        {"OUT_OF_BOUNDS", OutOfBounds}, {"NEVER", no_block}, {"WARP_SIZE", warp_size},

        {"STATE_SHIFT", CellCode::state_shift}, {"SEVERAL_BIT", CellCode::several_bit},
        {"HUE_MASK", CellCode::hue_mask}, {"HUE_COUNT", hue_count}, {"MIXED_HUE", mixed_hue},
        {"HUE_STEP_Y", hue_step_y}, {"HUE_STEP_Z", hue_step_z},
        {"BY_BLOCK", Colouring::Block}, {"BY_WARP", Colouring::Warp}, {"BY_THREAD", Colouring::Thread},
        {"BY_SM", Colouring::Sm},

        {"THREAD_RAN", ThreadCell::ran}, {"THREAD_WROTE", ThreadCell::wrote}, {"THREAD_READ", ThreadCell::read},
        {"THREAD_OTHER", ThreadCell::other}, {"THREAD_OUT_OF_BOUNDS", ThreadCell::out_of_bounds},
        {"THREAD_Y_SHIFT", ThreadCell::y_shift}, {"THREAD_Z_SHIFT", ThreadCell::z_shift},
        {"THREAD_SM_SHIFT", offsetof(ThreadCell, sm) % 4 * 8},
        {"SEVERAL_WRITERS", ElementCell::several_writers}, {"WRITTEN_EARLIER", ElementCell::written_earlier},
        {"READ_EARLIER", ElementCell::read_earlier}, {"SEVERAL_READERS", ElementCell::several_readers},
        {"SEVERAL_BLOCKS", ElementCell::several_blocks},

        {"ROUND", Round}, {"HATCHED", Hatched}, {"DASHED", Dashed}, {"OUTLINED", Outlined}, {"RINGED", Ringed},
        {"OCTAGON", Octagon}, {"SMALLEST_SHAPE", smallest_shape}, {"CORNER_RADIUS", corner_radius},
        {"ROUND_RADIUS", round_radius}, {"OCTAGON_CUT", octagon_cut}, {"DOT_INSET", dot_inset},
        {"DOT_RADIUS", dot_radius}, {"SIDE_IN_LINES", side_in_lines}, {"RING_INSET", ring_inset}};
    // clang-format on
    std::string text =
        fmt::format("const uvec4 SHUFFLE_MULTIPLIERS = uvec4({}u);\n", fmt::join(shuffle_multipliers, "u, "));
    for (const Constant& constant : constants) text += constant.line;
    const auto faults = element_faults | std::views::transform([](const ElementFault& fault) {
                            return fmt::format("uvec2({}u, {}u)", fault.flag, static_cast<u32>(fault.state));
                        });
    return text +
           fmt::format("const uvec2 ELEMENT_FAULTS[{0}] = uvec2[{0}]({1});\n", faults.size(), fmt::join(faults, ", "));
}

}  // namespace gridlens::render
