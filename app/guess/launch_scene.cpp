#include "app/guess/launch_scene.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "app/guess/proposal.h"
#include "app/scene/draft.h"
#include "gpu/base/text.h"
#include "gpu/capture/format/capture.h"
#include "gpu/measure/shapes.h"
#include "gpu/source/tokens.h"

namespace gridlens::guess {
namespace {

/// An expression over the sliders, and its value at the start.
struct SizeTerm {
    std::string text;
    u64 value = 0;
};

/// The fill that is most like the data, so that an array of indices stays within bounds.
Fill fill_like(const Buffer& buffer) {
    if (buffer.set && buffer.set->count() == 0) return Fill::Unset;
    const std::vector<std::byte> bytes = buffer.contents->cells<std::byte>();
    if (std::ranges::all_of(bytes, [](std::byte byte) { return byte == std::byte{}; })) return Fill::Zeros;
    if (!buffer.type.is_scalar()) return Fill::Random;
    const Scalar& scalar = buffer.type.scalars[0];
    const u64 count = buffer.elements();
    std::vector<bool> taken(count);
    bool ones = true, permutation = true;
    double most = 0;
    for (u64 index = 0; index < count; ++index) {
        const double value =
            scalar_number(scalar, std::span(bytes).subspan(index * buffer.type.bytes, buffer.type.bytes));
        ones &= value == 1;
        most = std::max(most, value);
        permutation &= value >= 0 && value < static_cast<double>(count) && value == std::floor(value) &&
                       !taken[static_cast<u64>(value)];
        if (permutation) taken[static_cast<u64>(value)] = true;
    }
    if (ones || permutation) return ones ? Fill::Ones : Fill::Index;
    return scalar.kind == ScalarKind::Float || most >= 99 ? Fill::Random : Fill::Zeros;
}

/// Whether the lines that lead up to a launch divide, and do nothing that would round up.
bool seems_to_round_down(const capture::Capture& run, capture::FileLine launch) {
    constexpr u32 lines_back = 8;
    bool divides = false;
    for (u32 line = launch.line - std::min(launch.line, lines_back) + 1; line <= launch.line; ++line) {
        const std::string text = line_text(run, {launch.file, line});
        const std::vector<source::Token> tokens = source::all_tokens(text);
        const auto has = [&](std::string_view part) {
            return std::ranges::any_of(tokens, [&](const source::Token& token) {
                const bool is_code =
                    token.kind != source::Token::Kind::Quoted && token.kind != source::Token::Kind::Comment;
                return is_code && token.text.find(part) != std::string_view::npos;
            });
        };
        if (!has("/") || tokens[0].text == "for") continue;
        if (has("+") || has("%") || has("ceil")) return false;
        divides = true;
    }
    return divides;
}

class LaunchDrafter {
public:
    /// `down` is for a grid whose numbers do not show how it was rounded.
    LaunchDrafter(const capture::CapturedLaunch& captured, const Job& job, bool down)
        : job_(job), down_(down), draft_{.title = captured.kernel, .launches = {{.kernel = captured.kernel}}} {}

    scene::Draft draft() {
        const auto& parameters = job_.program->debug.functions.at(launch_.entry).variables;
        for (std::size_t number = 0; number < launch_.arguments.size(); ++number) {
            draft_.launches[0].arguments.push_back(argument_text(launch_.arguments[number], parameters[number]));
        }
        add_block();
        for (const Buffer& buffer : job_.buffers) add_buffer(buffer);
        add_grid();
        return draft_;
    }

private:
    [[noreturn]] void refuse(const std::string& why) const {
        throw Unsupported(fmt::format("This launch of {} cannot become a scene: {}.", draft_.title, why));
    }

    SizeTerm add_slider(std::string name, i64 value, i64 least, i64 most) {
        while (std::ranges::count(draft_.sliders, name, &scene::SliderDraft::name) > 0 ||
               std::ranges::count(job_.buffers, name, &Buffer::name) > 0) {
            name += '_';
        }
        draft_.sliders.push_back({name, value, std::min(value, least), std::max(value, most)});
        return {name, static_cast<u64>(value)};
    }

    std::string argument_text(const Argument& argument, const ptx::SourceVariable& parameter) {
        if (!parameter.type.is_scalar())
            refuse(fmt::format("{} is a {}, not a number or a pointer", parameter.name, parameter.type.name));
        const Scalar& scalar = parameter.type.scalars[0];
        if (scalar.kind == ScalarKind::Pointer) return pointer_text(argument, parameter.name);
        const double value = scalar_number(scalar, argument.bytes);
        if (!std::isfinite(value) || std::abs(value) > 9e18) refuse(fmt::format("{} is {}", parameter.name, value));
        if (scalar.kind == ScalarKind::Float || scalar.kind == ScalarKind::Bool || std::abs(value) > most_elements) {
            return value_text(parameter.type, argument.bytes);
        }
        const i64 type_limit = scalar.bytes < 4 ? (i64{1} << (8 * scalar.bytes - 1)) - 1 : i64{most_elements};
        const auto whole = static_cast<i64>(value);
        const SizeTerm term =
            add_slider(parameter.name, whole, 1, std::min(std::max<i64>(whole * 4, 1024), type_limit));
        if (whole > 0) sizes_.push_back(term);
        return term.text;
    }

    std::string pointer_text(const Argument& argument, const std::string& name) const {
        u64 pointer = 0;
        std::memcpy(&pointer, argument.bytes.data(), sizeof pointer);
        if (pointer == 0) return "0";
        if (!argument.buffer) refuse(name + " is not a pointer to allocated memory");
        if (std::ranges::find(job_.placements, *argument.buffer, &Placement::array)->address != pointer) {
            refuse(name + " points into the middle of an allocation");
        }
        const Buffer& buffer = job_.buffers[*argument.buffer];
        if (!buffer.contents) refuse(name + " was freed");
        return buffer.name;
    }

    void add_block() {
        scene::LaunchDraft& launch = draft_.launches[0];
        std::string threads;
        for (int axis = 0; axis < launch_.shape.dimensions(); ++axis) {
            block_.push_back(
                add_slider(fmt::format("b{}", axis_name(axis)), launch_.shape.block[axis], 1, axis == 2 ? 64 : 1024));
            launch.block.push_back(block_.back().text);
            threads += block_.back().text + " * ";
        }
        const u64 count = std::max<u64>(launch_.shape.block.count(), 1), bytes = launch_.shape.shared_bytes;
        launch.shared =
            bytes != 0 && bytes % count == 0 ? threads + std::to_string(bytes / count) : std::to_string(bytes);
    }

    /// The size arguments, and the products of two or three of them.
    std::vector<SizeTerm> size_terms(bool last_first) const {
        std::vector<SizeTerm> terms = sizes_;
        if (last_first) std::ranges::reverse(terms);
        for (std::size_t a = 0; a < sizes_.size(); ++a) {
            for (std::size_t b = sizes_.size(); b-- > a;) {
                const SizeTerm pair = {sizes_[a].text + " * " + sizes_[b].text, sizes_[a].value * sizes_[b].value};
                terms.push_back(pair);
                for (std::size_t c = b + 1; c < sizes_.size() && a != b; ++c) {
                    terms.push_back({pair.text + " * " + sizes_[c].text, saturating_mul(pair.value, sizes_[c].value)});
                }
            }
        }
        return terms;
    }

    /// Where two arguments are equal, the innermost extent takes the one that is named like a width, or else the later.
    std::optional<SizeTerm> term_for(u64 value, bool innermost) const {
        const bool width_first = !sizes_.empty() && measure::names_width(sizes_[0].text);
        for (const SizeTerm& term : size_terms(innermost != width_first)) {
            if (term.value == value) return term;
        }
        return std::nullopt;
    }

    void add_buffer(const Buffer& buffer) {
        if (std::ranges::count(draft_.launches[0].arguments, buffer.name) == 0)
            refuse(buffer.name + " is reached through another pointer");
        scene::BufferDraft drafted = {.name = buffer.name, .fill = fill_like(buffer)};
        for (std::size_t axis = 0; axis < buffer.shape.size(); ++axis) {
            const u64 extent = buffer.shape[axis];
            auto term = term_for(extent, axis + 1 == buffer.shape.size());
            if (!term && extent > 1 && extent == launch_.shape.grid.count()) {
                per_block_.emplace_back(draft_.buffers.size(), axis);
            } else if (!term && extent > 1) {
                term = add_slider(
                    buffer.shape.size() == 1 ? buffer.name + "_size" : fmt::format("{}_size{}", buffer.name, axis),
                    static_cast<i64>(extent), 1,
                    static_cast<i64>(std::min(std::max<u64>(extent * 4, 1024), most_elements)));
                sizes_.push_back(*term);
            }
            drafted.shape.push_back(term ? term->text : std::to_string(extent));
        }
        draft_.buffers.push_back(std::move(drafted));
    }

    /// None if no size gives that many blocks when it is rounded that way.
    std::optional<std::string> rounded_text(int axis, bool up) const {
        const u64 blocks = launch_.shape.grid[axis], threads = launch_.shape.block[axis];
        const bool width_first = !sizes_.empty() && measure::names_width(sizes_[0].text);
        const std::string& block = block_[axis].text;
        for (const SizeTerm& term : size_terms(launch_.shape.dimensions() > 1 && (axis == 0) != width_first)) {
            if (threads == 0 || blocks != (up ? ceil_div(term.value, threads) : term.value / threads)) continue;
            // One block covers any small number, so that is no evidence unless a buffer has that size.
            if (blocks == 1 && !sizes_buffer(term)) continue;
            return up ? fmt::format("({0} + {1} - 1) / {1}", term.text, block)
                      : fmt::format("{} / {}", term.text, block);
        }
        return std::nullopt;
    }

    /// An axis that divides evenly is rounded as the others are.
    std::string grid_text(int axis) {
        bool up = !down_;
        for (int other = 0; other < launch_.shape.dimensions(); ++other) {
            const bool fits_up = rounded_text(other, true).has_value();
            if (fits_up != rounded_text(other, false).has_value()) up = fits_up;
        }
        for (const bool way : {up, !up}) {
            if (const auto text = rounded_text(axis, way)) return *text;
        }
        const i64 blocks = launch_.shape.grid[axis];
        return add_slider(fmt::format("g{}", axis_name(axis)), blocks, 1, std::max<i64>(blocks * 4, 64)).text;
    }

    bool sizes_buffer(const SizeTerm& term) const {
        return std::ranges::any_of(draft_.buffers, [&](const scene::BufferDraft& buffer) {
            return std::ranges::count(buffer.shape, term.text) != 0;
        });
    }

    void add_grid() {
        std::string blocks;
        for (int axis = 0; axis < launch_.shape.dimensions(); ++axis) {
            const std::string& text = draft_.launches[0].grid.emplace_back(grid_text(axis));
            blocks += launch_.shape.dimensions() == 1 ? text : fmt::format("{}({})", axis == 0 ? "" : " * ", text);
        }
        for (const auto& [buffer, axis] : per_block_) draft_.buffers[buffer].shape[axis] = blocks;
    }

    const Job& job_;
    const Launch& launch_ = job_.launches[0];
    bool down_;
    scene::Draft draft_;
    std::vector<SizeTerm> sizes_, block_;
    std::vector<std::pair<std::size_t, std::size_t>> per_block_;  ///< buffers' axes that have an element for each block
};

}  // namespace

scene::Scene scene_of_launch(const capture::Capture& run, std::size_t launch, const std::filesystem::path& folder) {
    if (launch >= run.launches.size()) {
        throw BadInput(fmt::format("There is no launch {}: the program made {}, counted from 0.", launch,
                                   grouped(run.launches.size())));
    }
    const capture::CapturedLaunch& captured = run.launches[launch];
    if (!captured.job) throw Unsupported("This launch's memory was not kept, so it cannot become a scene.");
    if (!captured.job->program->debug.functions.contains(captured.job->launches[0].entry)) {
        throw Unsupported("This kernel has no debug information, so it cannot become a scene.");
    }
    const capture::TextFile& file = run.files[run.units[captured.unit].file];
    scene::Draft draft =
        LaunchDrafter(captured, *captured.job, seems_to_round_down(run, run.calls[captured.call].where)).draft();
    // Only a fragment has its templates instantiated for it; a whole program does that itself.
    draft.fragment = captured.kernel.find('<') != std::string::npos && !is_whole_program(file.text);
    scene::Scene scene = scene::scene_of(draft, {file.name, file.text, {}, folder});
    scene.remarks.push_back(
        fmt::format("The grid's formula is a guess from one launch: {}. Compare it with the host code's.",
                    fmt::join(draft.launches[0].grid, ", ")));
    return scene;
}

}  // namespace gridlens::guess
