#include "app/course/facts.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace gridlens::course {
namespace {

using run::Frame;
using run::Outcome;
using scene::ExpressionNode;
using scene::Number;
using views::Facts;

template <class T>
double as_real(T value) {
    return static_cast<double>(value);
}

Number whole_if_it_is(double value) {
    return value == std::round(value) && std::abs(value) < 0x1p62 ? Number(static_cast<i64>(value)) : Number(value);
}

Facts launch_facts(const Frame& frame) {
    const Outcome& outcome = *frame.outcome;
    const ThreadCounts& counts = outcome.summary().threads;
    const auto& [grid, block, shared] = outcome.shape();
    Facts facts = {{"blocks", as_real(grid.count())},
                   {"block_threads", as_real(block.count())},
                   {"threads", as_real(counts.launched)},
                   {"working", as_real(counts.working())},
                   {"masked", as_real(counts.masked)},
                   {"out_of_bounds_threads", as_real(counts.out_of_bounds)},
                   {"warps", as_real(counts.warps)},
                   {"partly_masked_warps", as_real(counts.partly_masked_warps)},
                   {"fully_masked_warps", as_real(counts.fully_masked_warps)},
                   {"launches", as_real(outcome.launch_count())},
                   {"warp_size", warp_size},
                   {"most_block_threads", most_block_threads},
                   {"findings", as_real(outcome.verdict.findings.size())}};
    for (int axis = 0; axis < 3; ++axis) {
        facts[std::string("grid_") + "xyz"[axis]] = grid[axis];
        facts[std::string("block_") + "xyz"[axis]] = block[axis];
    }
    return facts;
}

Facts found_facts(const Outcome& outcome) {
    const auto key = [](std::string name) {
        std::ranges::replace(name, '-', '_');
        return name;
    };
    Facts facts;
    for (const std::string& kind : outcome.verdict.checks) facts[key(kind)] = 0;
    for (const findings::Finding& finding : outcome.verdict.findings)
        facts[key(std::string(findings::name_of(finding.kind)))] += as_real(std::max<u64>(finding.elements, 1));
    return facts;
}

Facts line_facts(const Outcome& outcome) {
    Facts facts;
    for (const scene::ListedLine& line : outcome.listing.lines) facts[std::to_string(line.number)] = 0;
    for (const auto& [line, threads] : outcome.summary().line_threads) facts[std::to_string(line)] = as_real(threads);
    return facts;
}

Facts thread_facts(const Frame& frame) {
    if (!frame.trace) throw BadInput("no thread of this launch is selected");
    const ThreadTrace& trace = *frame.trace;
    Facts facts = {{"warp", trace.warp},
                   {"lane", trace.lane},
                   {"rank", as_real(trace.thread % frame.outcome->shape().block.count())}};
    if (trace.accesses_left_out == 0) {
        const auto reads = std::ranges::count(trace.accesses, Operation::Read, &Access::operation);
        facts["reads"] = as_real(reads);
        facts["writes"] = as_real(std::ssize(trace.accesses) - reads);
    }
    // The kernel's own names come first: it may well have a `lane`.
    for (const VariableValue& variable : trace.variables) {
        if (variable.is_number && variable.text) facts[variable.name] = std::strtod(variable.text->c_str(), nullptr);
    }
    return facts;
}

const BlockState& block_in_flight(const Frame& frame) {
    if (!frame.stop || !frame.stop->moment.block) throw BadInput("the step's time is not within a block");
    return *frame.stop->moment.block;
}

std::optional<std::size_t> buffer_named(const Outcome& outcome, std::string_view name) {
    const std::vector<Buffer>& buffers = outcome.job().buffers;
    const auto found = std::ranges::find(buffers, name, &Buffer::name);
    return found == buffers.end() ? std::nullopt : std::optional<std::size_t>(found - buffers.begin());
}

/// The facts whose names begin with `family` and a dot.
Facts family_facts(const views::ShownDiagram& source, const std::string& family) {
    const Frame& frame = source.frame;
    const Outcome& outcome = *frame.outcome;
    if (family == "found") return found_facts(outcome);
    if (family == "line") return line_facts(outcome);
    if (family == "thread") return thread_facts(frame);
    if (family == "element") {
        if (!frame.element_threads) throw BadInput("no element is selected");
        return {{"writers", as_real(frame.element_threads->writer_count)},
                {"readers", as_real(frame.element_threads->reader_count)}};
    }
    if (family == "lanes") {
        const auto lanes = [&](LaneStatus status) {
            return as_real(std::ranges::count(block_in_flight(frame).lanes, status, &LaneState::status));
        };
        return {{"active", lanes(LaneStatus::Active)}, {"waiting", lanes(LaneStatus::Waiting)}};
    }
    if (family == "view") {
        if (!source.diagram) throw BadInput("no hardware view is shown");
        return source.diagram->facts();
    }
    const auto buffer = buffer_named(outcome, family);
    if (!buffer) throw BadInput(family + " is no buffer, nor one of found, line, thread, element, lanes, view, beside");
    const BufferSummary& summary = outcome.summary().buffers[*buffer];
    return {{"elements", as_real(outcome.job().buffers[*buffer].elements())},
            {"written", as_real(summary.written)},
            {"read", as_real(summary.read)},
            {"untouched", as_real(summary.untouched)}};
}

Number fact_of(const views::ShownDiagram& source, const std::string& name) {
    const scene::Values& values = source.frame.outcome->setup.values;
    if (const auto slider = values.find(name); slider != values.end()) return slider->second;
    if (name == "warps_at_barrier")
        return std::ranges::count(block_in_flight(source.frame).warps, WarpStatus::AtBarrier, &WarpState::status);
    const std::size_t dot = name.find('.');
    const bool plain = dot == std::string::npos;
    const Facts facts = plain ? launch_facts(source.frame) : family_facts(source, name.substr(0, dot));
    const std::string key = name.substr(dot + 1);
    if (const auto found = facts.find(key); found != facts.end()) return whole_if_it_is(found->second);
    std::vector<std::string> known;
    for (const auto& entry : facts) known.push_back(entry.first);
    for (const auto& entry : plain ? values : scene::Values()) known.push_back(entry.first);
    throw BadInput("the run has no such number" + scene::suggestion(key, known));
}

Number element_of(const views::ShownDiagram& source, const std::string& name, i64 index) {
    const Outcome& outcome = *source.frame.outcome;
    const auto number = buffer_named(outcome, name);
    if (!number) throw BadInput("there is no such buffer");
    const Buffer& buffer = outcome.job().buffers[*number];
    if (!buffer.type.is_scalar()) throw BadInput("its elements are not plain numbers");
    if (index < 0 || static_cast<u64>(index) >= buffer.elements())
        throw BadInput(fmt::format("it has no element {}", index));
    const ElementCell cell = run::final_cell(outcome, *number, index);
    if (buffer.fill == Fill::Unset && !buffer.contents && !was_written(cell))
        throw BadInput(fmt::format("nothing has set its element {}", index));
    const u32 size = buffer.type.bytes;
    const auto bytes = outcome.record.cells.values[*number]->cells<std::byte>(static_cast<u64>(index) * size, size);
    return whole_if_it_is(scalar_number(buffer.type.scalars[0], bytes));
}

/// Puts each fact's value in its place, so that what is left is arithmetic.
struct FactSubstitution {
    const scene::Expression& expression;
    const FactSources& shown;

    scene::Expression resolved(const ExpressionNode& node) const {
        return {expression.text, (*this)(node), expression.place};
    }

    Number look_up(const std::string& name, std::optional<i64> index) const {
        if (const auto own = shown.names.find(name); own != shown.names.end() && !index) return own->second;
        constexpr std::string_view other_side = "beside.";
        const bool beside = name.starts_with(other_side);
        try {
            if (beside && !shown.beside) throw BadInput("the step has no state beside it");
            const views::ShownDiagram& source = beside ? *shown.beside : shown.main;
            if (!source.frame.outcome) throw BadInput("nothing has run");
            const std::string rest = name.substr(beside ? other_side.size() : 0);
            return index ? element_of(source, rest, *index) : fact_of(source, rest);
        } catch (const BadInput& error) {
            throw BadInput(fmt::format("{}: {}: {}", expression.place, name, error.what()));
        }
    }

    ExpressionNode operator()(const ExpressionNode& node) const {
        if (node.kind == ExpressionNode::Kind::Literal) return node;
        if (node.kind == ExpressionNode::Kind::Name) return {.literal = look_up(node.text, std::nullopt)};
        if (node.text == "[]")
            return {.literal = look_up(node.operands[0].text, evaluate_integer(resolved(node.operands[1]), {}))};
        // The branch that is not taken may name what this run lacks.
        if (node.text == "?")
            return (*this)(node.operands[real_of(evaluate(resolved(node.operands[0]), {})) != 0 ? 1 : 2]);
        ExpressionNode result = {.kind = node.kind, .text = node.text};
        for (const ExpressionNode& operand : node.operands) result.operands.push_back((*this)(operand));
        return result;
    }
};

}  // namespace

double real_of(Number number) {
    return std::visit([](auto value) { return as_real(value); }, number);
}

Number value_of(const scene::Expression& expression, const FactSources& shown) {
    const Number value = evaluate(FactSubstitution{expression, shown}.resolved(expression.root), {});
    if (!std::isfinite(real_of(value)))
        throw BadInput(fmt::format("{}: {} is not a finite number", expression.place, expression.text));
    return std::holds_alternative<i64>(value) ? value : whole_if_it_is(real_of(value));
}

FactSources SlideRunner::show(const std::shared_ptr<const scene::Scene>& scene, const scene::Slide& slide,
                              Control& control) {
    const auto source_of = [&](const scene::State& state, views::ViewCache& cache) {
        const KeptRun& run = run_of(scene, state.setup, control);
        views::ShownDiagram source = {run::complete_frame(run.outcome, state, *run.timeline, control)};
        if (state.view.kind == scene::ViewKind::Mapping) return source;
        source.diagram = views::make_diagram(source.frame, cache, control, timing_);
        source.frame.marked = source.diagram->marked_line();
        return source;
    };
    FactSources shown = {source_of(slide.state, cache_)};
    if (slide.beside) shown.beside = source_of(*slide.beside, cache_beside_);
    return shown;
}

const SlideRunner::KeptRun& SlideRunner::run_of(const std::shared_ptr<const scene::Scene>& scene,
                                                const scene::Setup& setup, Control& control) {
    const auto is_it = [&](const KeptRun& run) { return run.outcome->scene == scene && run.outcome->setup == setup; };
    if (runs_.size() == 2 && is_it(runs_[0])) std::swap(runs_[0], runs_[1]);
    if (!runs_.empty() && is_it(runs_.back())) return runs_.back();
    if (runs_.size() == 2) runs_.erase(runs_.begin());
    const auto outcome = runner_.run(scene, setup, control);
    return runs_.emplace_back(outcome, std::make_unique<run::Timeline>(outcome));
}

}  // namespace gridlens::course
