#include "tests/wasm/probe/transcript.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/figure/pages.h"
#include "app/page/bundle_tools.h"
#include "gpu/base/hash.h"

namespace gridlens::test {
namespace {

class Transcript {
public:
    void add(const run::Outcome& outcome) {
        const Record& record = outcome.record;
        for (const LaunchSummary& launch : record.launches) add(launch);
        add("threads", {record.cells.threads});
        add("elements", record.cells.elements);
        add("values", record.cells.values);
        add("variables", record.cells.variables);
        line("printed", record.output);
        for (const findings::Finding& each : outcome.verdict.findings) {
            line("finding", findings::name_of(each.kind), name_of(each.severity), launch_text(each.launch), each.array,
                 each.elements, each.line, each.index.value_or(0), each.thread.value_or(0),
                 each.other_thread.value_or(0), each.other_line, each.title, each.message);
        }
        for (const findings::Note& note : outcome.verdict.notes) line("note", launch_text(note.launch), note.text);
        line("verdict", outcome.verdict.not_judged, outcome.verdict.checks, outcome.verdict.not_checked);
    }

    void add(const picture::Drawing& drawing) {
        line("marks", drawing.size());
        for (const picture::Mark& mark : drawing) {
            if (const auto* const words = std::get_if<picture::Text>(&mark)) line("text", words->text);
        }
    }

    template <class... Values>
    void line(std::string_view name, const Values&... values) {
        text_ += name;
        ((text_ += fmt::format(" | {}", values)), ...);
        text_ += '\n';
    }

    const std::string& text() const { return text_; }

private:
    static std::string launch_text(std::size_t launch) {
        return launch == findings::host_code ? "host" : std::to_string(launch);
    }

    void add(std::string_view name, const std::vector<std::shared_ptr<const Store>>& stores) {
        for (const auto& store : stores) {
            const std::vector<char> bytes = store ? store->cells<char>() : std::vector<char>();
            line(name, bytes.size(), digest({bytes.data(), bytes.size()}));
        }
    }

    void add(const LaunchSummary& launch) {
        const ThreadCounts& threads = launch.threads;
        line("launch", launch.refusal ? launch.refusal->reason : "", threads.launched, threads.masked,
             threads.out_of_bounds, threads.not_run, threads.warps, threads.partly_masked_warps,
             threads.fully_masked_warps, launch.line_threads, launch.blocks_independent, launch.blocks_disjoint,
             launch.blocks_with_unset, launch.blocks_together, launch.lost_values ? launch.lost_values->lost : 0);
        for (const BufferSummary& buffer : launch.buffers) {
            line("buffer", buffer.written, buffer.read, buffer.several_writers, buffer.untouched,
                 buffer.first_untouched, buffer.store_line);
            for (const OutsideCell& outside : buffer.outside) line("outside", outside.index, outside.cell.owner());
        }
        for (const Fault& fault : launch.faults) {
            line("fault", findings::name_of(fault.kind), findings::name_of(fault.space), fault.array, fault.elements,
                 fault.index, fault.thread, fault.other_thread.value_or(0), fault.line, fault.tolerated, fault.detail);
        }
    }

    std::string text_;
};

}  // namespace

std::string transcript_of(std::string_view bundle_bytes) {
    const page::Bundle bundle = page::read_bundle(bundle_bytes);
    const page::BundleTools tools(bundle);
    const auto scene = std::make_shared<const scene::Scene>(page::scene_of(bundle.entries.at(0)));
    Control control;
    run::Runner runner(tools.tools());
    Transcript transcript;

    const figure::Options options;
    const auto steps = scene->deck.pins.empty() ? figure::Sequence() : figure::Sequence(figure::Steps::Lesson);
    figure::FigurePages pages(scene, scene->deck, steps, runner, control);
    for (std::size_t number = 0; number < pages.size(); ++number) {
        const figure::FigurePage page = pages.page(number);
        transcript.line("step", number);
        transcript.add(*page.frame.outcome);
        transcript.add(figure::compose(page, figure::lay_out(pages.series({number}), options), options));
    }

    const scene::Setup& start = scene->deck.current.state.setup;
    for (std::size_t launch = 0; launch < scene->launch_count(); ++launch) {
        scene::Setup setup = start;
        setup.launch = launch;
        transcript.line("shown", launch);
        transcript.add(*runner.run(scene, setup, control));
    }
    for (const scene::Switch& each : scene->switches) {
        scene::Setup setup = start;
        setup.values.at(each.name) ^= 1;
        transcript.line("switch", each.name);
        transcript.add(*runner.run(scene, setup, control));
    }
    return transcript.text();
}

}  // namespace gridlens::test
