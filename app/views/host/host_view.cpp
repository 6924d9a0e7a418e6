// The host view: the headlines, the list of calls, and the layout of the rows and the memories.
#include <fmt/format.h>

#include <cmath>

#include "app/picture/highlight.h"
#include "app/run/commands.h"
#include "app/views/gpu_control.h"
#include "app/views/host/host_memories.h"
#include "app/views/host/host_rows.h"
#include "app/views/view_table.h"
#include "gpu/base/text.h"

namespace gridlens::views {
namespace host {
namespace {

void draw_code(const Sketch& sketch, Rect row, std::string_view code, float size) {
    bool in_comment = false;
    const std::string text = shortened(sketch, {std::string(code), Font::Code}, size, row.width());
    for (Run run : picture::highlighted(text, in_comment, sketch.theme)) {
        run.font = Font::Code;
        row.left += sketch.put(run, size, {row.left, row.centre().y});
    }
}

/// The first call of each row of the list. All that a library does for one line of the program has one row.
std::vector<std::size_t> first_calls_of_rows(const Program& program) {
    std::vector<std::size_t> firsts;
    for (std::size_t number = 0; number < program.calls.size(); ++number) {
        if (!continues_library_call(program, number)) firsts.push_back(number);
    }
    return firsts;
}

void draw_calls(const Sketch& sketch, Rect area, const HostTimeline& timeline) {
    const Theme& theme = sketch.theme;
    sketch.box(area, theme.card, theme.border, 5);
    area = area.inset(sketch.px(6));
    const std::vector<Call>& calls = timeline.program->calls;
    const float size = sketch.text_size(area.height() > sketch.px(500) ? 13 : 12), height = size * 1.5F;
    Rect title = area.cut_top(height);
    const std::size_t lines = std::max<std::size_t>(static_cast<std::size_t>(area.height() / height), 1);
    const std::vector<std::size_t> firsts = first_calls_of_rows(*timeline.program);
    const auto chosen =
        static_cast<std::size_t>(std::ranges::upper_bound(firsts, timeline.chosen) - firsts.begin() - 1);
    const std::size_t columns = area.width() >= sketch.px(680) && lines < firsts.size() ? 2 : 1;
    const std::size_t room = std::min(lines * columns, firsts.size());
    const float width = area.width() / static_cast<float>(columns);
    Rect column;
    const std::size_t first = std::min(chosen - std::min(chosen, room / 2), firsts.size() - room);
    const auto end_of = [&](std::size_t at) { return at + 1 < firsts.size() ? firsts[at + 1] : calls.size(); };
    sketch.write(title.cut_left(title.width() / 2), sketch.bold("The host's calls"), 12);
    if (room < firsts.size())
        sketch.write(title, sketch.muted(fmt::format("{} of {}", room, grouped(firsts.size()))), 11, Align::Right);
    const float gutter = sketch.width(std::to_string(end_of(first + room - 1)), Font::Code, size) + sketch.px(2);
    for (std::size_t at = first; at < first + room; ++at) {
        if ((at - first) % lines == 0) column = area.cut_left(width);
        if (at == first && columns == 2) column.cut_right(sketch.px(16));
        Rect row = column.cut_top(height);
        // A folded row stands for its first mistake, or else for its first call.
        const auto mistake = timeline.schedule->mistakes.lower_bound(firsts[at]);
        const bool wrong = mistake != timeline.schedule->mistakes.end() && mistake->first < end_of(at) &&
                           timeline.shows_mistake(mistake->first);
        const std::size_t number = wrong ? mistake->first : firsts[at];
        sketch.hotspots.push_back(hotspot_of(timeline, number, row));
        if (wrong || at == chosen)
            sketch.box(row, wrong ? theme.bad_wash : theme.highlight, at == chosen ? theme.accent : Colour{}, 3);
        const Run label =
            wrong ? Run{"!", Font::CodeBold, theme.bad} : Run{std::to_string(number), Font::Code, theme.muted};
        sketch.write(row.cut_left(gutter), label, 11, Align::Right);
        row.cut_left(sketch.px(7));
        row.cut_right(sketch.px(6));
        // Findings name lines of the source, which the numbers of the calls are not.
        if (const std::string& line = calls[number].line; !line.empty()) {
            const float line_width = std::min(sketch.width(line, Font::Text, sketch.text_size(11)), row.width() / 3);
            sketch.write(row.cut_right(line_width + sketch.px(6)), sketch.muted(line), 11, Align::Right);
        }
        draw_code(sketch, row, calls[number].code, size);
    }
}

double microseconds(u64 nanoseconds) { return std::round(static_cast<double>(nanoseconds) / 1000); }

class HostDiagram final : public Diagram {
public:
    HostDiagram(HostTimeline timeline, model::GpuModel gpu)
        : timeline_(std::move(timeline)), gpu_(std::move(gpu)), array_rows_(array_rows_of(*timeline_.program)) {}

    void paint(const Sketch& sketch, Rect area) const override {
        const bool lists = area.width() >= sketch.px(sketch.sparse ? 1300 : 860);
        if (lists) {
            draw_calls(sketch, area.cut_right(std::min(area.width() * 0.35F, sketch.px(460))), timeline_);
            area.cut_right(sketch.px(14));
        }
        const float gap = sketch.px(area.height() > sketch.px(460) ? 14 : 4);
        sketch.draw_headlines(area, headlines(sketch.theme));
        const float size = sketch.text_size(area.height() > sketch.px(330) ? 14 : 12);
        // A finding's message is longer than a call's account.
        const bool has_findings = !timeline_.schedule->mistakes.empty() && area.height() > sketch.px(460);
        const int account_lines = (lists ? 2 : 3) + (has_findings ? 1 : 0);
        const float account_height = size * picture::line_spacing * static_cast<float>(account_lines);
        Rect above = area;
        Drawing scrap;
        Sketch{sketch, scrap, sketch.hotspots, sketch.page_key}.draw_key(above, key(sketch.theme));
        const float key_height = area.height() - above.height();

        // The rows of both parts grow together; where even the least do not fit, the memories give way first.
        const float room = area.height() - account_height - key_height - gap * 2;
        const auto memories = [&](float row) {
            return memories_height(array_rows_, sketch, std::max(row * 0.7F, sketch.sparse ? 24.0F : 16.0F));
        };
        // On a slide, the rows have all the room if not one row of the memories would fit beside their least.
        const float lowest_row = sketch.sparse ? 26 : 17;
        const bool has_memories =
            !sketch.sparse || rows_height(timeline_, sketch, lowest_row) + memories_height(1, sketch, 24) <= room;
        const auto needed = [&](float row) {
            return rows_height(timeline_, sketch, row) + (has_memories ? memories(row) : 0);
        };
        // Height to spare goes to the calls, where they are not at the side.
        const float spare = lists ? 0 : room - needed(34);
        const bool lists_below = spare >= sketch.text_size(12) * 1.5F * 4 + sketch.px(12) + gap;
        float row = lists_below ? 34 : 60;
        while (row > lowest_row && needed(row) > room) row -= 1;
        const float rows = std::min(rows_height(timeline_, sketch, row),
                                    has_memories ? std::max(room - sketch.px(44), room * 0.6F) : room);
        Rect rows_area = area.cut_top(rows + key_height);
        sketch.draw_key(rows_area, key(sketch.theme));
        draw_rows(sketch, rows_area, timeline_);
        area.cut_top(gap);
        draw_account(sketch, area.cut_top(account_height), size, !lists);
        area.cut_top(gap);
        if (has_memories && area.height() >= sketch.px(26))
            draw_memories(sketch, area.cut_top(memories(row)), timeline_, array_rows_);
        area.cut_top(gap);
        if (lists_below) {
            const float all =
                sketch.text_size(12) * 1.5F * static_cast<float>(timeline_.program->calls.size() + 1) + sketch.px(13);
            draw_calls(sketch, area.cut_top(all), timeline_);
        }
    }

    std::string basis() const override {
        const bool managed = !timeline_.schedule->moves.empty();
        return fmt::format(
            "Times are estimates for the {}: kernels go by the work of their warps, with {} a launch or copy, {:.0f} "
            "GB/s "
            "over PCIe{}. {}",
            gpu_.name, duration_text(model::host::call_time), link_rate(),
            managed ? fmt::format(", {} to bring pages in and {} for each fault",
                                  duration_text(model::host::migration_time), duration_text(model::host::fault_time))
                    : fmt::format(" and {:.0f} GB/s to stage pageable memory", model::host::host_rate),
            timeline_.program->origin);
    }

    Facts facts() const override {
        const Totals& totals = timeline_.schedule->totals;
        const CallTiming& timing = timeline_.timing();
        const auto real = [](u64 count) { return static_cast<double>(count); };
        std::array<u64, 3> pages{};
        for (const ArrayState& state : timeline_.memories) {
            for (const MemoryRange& range : state.ranges)
                pages.at(static_cast<u8>(range.side)) += ceil_div(range.end - range.first, page_bytes);
        }
        return {{"elapsed_us", microseconds(totals.elapsed)},
                {"waiting_us", microseconds(totals.blocked)},
                {"kernels_us", microseconds(totals.kernels)},
                {"transfers_us", microseconds(totals.transfers)},
                {"overlap_us", microseconds(totals.overlap)},
                {"bytes_to_device", real(totals.bytes_to_device)},
                {"bytes_to_host", real(totals.bytes_to_host)},
                {"bytes_copied", real(totals.bytes_to_device + totals.bytes_to_host)},
                {"pages_to_device", real(totals.pages_to_device)},
                {"pages_to_host", real(totals.pages_to_host)},
                {"pages_moved", real(totals.pages_to_device + totals.pages_to_host)},
                {"page_faults", real(totals.faults)},
                {"pages_on_host", real(pages[static_cast<u8>(PageLocation::Host)])},
                {"pages_on_device", real(pages[static_cast<u8>(PageLocation::Device)])},
                {"calls", real(timeline_.program->calls.size())},
                {"streams", real(timeline_.streams.size())},
                {"mistakes", real(timeline_.schedule->mistakes.size())},
                {"call", real(timeline_.chosen)},
                {"call_us", microseconds(timing.end - timing.start)},
                {"call_waiting_us", microseconds(timing.resumed - timing.blocked)},
                {"call_work_us", microseconds(timing.done - timing.begins)},
                {"call_pages", real(timing.pages)},
                {"moment_us", microseconds(timeline_.moment)},
                {"page_bytes", real(page_bytes)},
                {"link_gbs", link_rate()}};
    }

    std::vector<ViewControl> controls() const override {
        ViewControl call = {"Call", "The host's call at which the memories are shown",
                            static_cast<i64>(timeline_.chosen), 0, std::ssize(timeline_.program->calls) - 1};
        call.set = [frame = timeline_.frame, program = timeline_.program](scene::State& state, i64 number) {
            number = std::clamp<i64>(number, 0, std::ssize(program->calls) - 1);
            state.view.hardware.call = static_cast<u32>(number);
            if (can_show(frame, program->calls[number])) run::show_launch(state, *program->calls[number].launch);
        };
        return {call, gpu_control(timeline_.frame)};
    }

private:
    double link_rate() const { return model::host::link_rate_of(gpu_); }

    std::vector<Headline> headlines(const Theme& theme) const {
        const Totals& totals = timeline_.schedule->totals;
        std::vector<Headline> all = {{duration_text(totals.elapsed), "in all"},
                                     {duration_text(totals.blocked), "host waits"}};
        all.push_back(timeline_.streams.size() > 1 ? Headline{duration_text(totals.overlap), "overlap"}
                                                   : Headline{duration_text(totals.kernels), "in kernels"});
        const u64 copied = totals.bytes_to_device + totals.bytes_to_host;
        if (copied != 0 || timeline_.schedule->moves.empty()) all.push_back({byte_size(copied), "copied"});
        if (!timeline_.schedule->moves.empty()) {
            all.push_back({grouped(totals.pages_to_device + totals.pages_to_host), "pages moved"});
            if (copied == 0) all.push_back({grouped(totals.faults), "page faults"});
        }
        const std::size_t mistakes = timeline_.frame.view.hidden ? 0 : timeline_.schedule->mistakes.size();
        if (mistakes != 0) all.push_back({grouped(mistakes), mistakes == 1 ? "mistake" : "mistakes", theme.bad});
        for (Headline& headline : all) headline.value = answer(timeline_.frame, headline.value);
        return all;
    }

    std::vector<KeyEntry> key(const Theme& theme) const {
        std::vector<KeyEntry> entries = {{"call", theme.muted},
                                         {"waiting", theme.masked, KeyEntry::Kind::Hatched},
                                         {"host work", theme.hues[4]},
                                         {"to device", colour_of(GpuEngine::ToDevice, theme)},
                                         {"kernel", colour_of(GpuEngine::Sms, theme)},
                                         {"to host", colour_of(GpuEngine::ToHost, theme)}};
        const auto is_within = [this](std::size_t task) {
            return timeline_.schedule->tasks[task].engine == GpuEngine::OnDevice;
        };
        if (std::ranges::any_of(timeline_.tasks, is_within))
            entries.push_back({"on device", colour_of(GpuEngine::OnDevice, theme)});
        return entries;
    }

    void draw_account(const Sketch& sketch, Rect area, float size, bool with_code) const {
        const Theme& theme = sketch.theme;
        const bool wrong = timeline_.shows_mistake(timeline_.chosen);
        const std::string& line = timeline_.call().line;
        const Run number = {fmt::format("Call {}{}{}  ", timeline_.chosen, line.empty() ? "" : ", ", line),
                            Font::TextBold, wrong ? theme.bad : theme.accent};
        if (with_code) {
            Rect row = area.cut_top(size * picture::line_spacing);
            row.left += sketch.put(number, size, {row.left, row.centre().y});
            draw_code(sketch, row, timeline_.call().code, size);
        }
        std::string account = account_of(timeline_, timeline_.chosen);
        const auto draw_on = [&](Drawing& target) {
            std::vector<Run> runs = picture::with_code({account, Font::Text, wrong ? theme.bad : theme.ink});
            if (!with_code) runs.insert(runs.begin(), number);
            return picture::flow(target, sketch, runs, size, {area.left, area.top}, area.width());
        };
        // A message that is too long loses its last words, and its tip has all of it.
        for (Drawing scrap; draw_on(scrap) > area.height() + 1; scrap.clear()) {
            const std::size_t space = account.rfind(' ');
            if (space == std::string::npos) break;
            account.replace(space, std::string::npos, "…");
        }
        draw_on(sketch.drawing);
    }

    HostTimeline timeline_;
    model::GpuModel gpu_;
    std::size_t array_rows_;
};

}  // namespace
}  // namespace host

std::shared_ptr<const Diagram> make_host_diagram(const run::Frame& frame, const ViewContext& context) {
    const run::Outcome& outcome = *frame.outcome;
    const auto cached = [&](const std::string& key, const auto& make) {
        using Value = decltype(make());
        return outcome.source->host_calls_follow_setup() ? context.cache.of_run<Value>(key, make)
                                                         : context.cache.of_scene<Value>(key, make);
    };
    const auto program = cached("host calls", [&] { return outcome.source->host_calls(outcome, context.control); });
    if (program->calls.empty()) return remark("The capture has none of the host's calls.");
    const model::GpuModel gpu = gpu_of(frame);
    const auto schedule =
        cached("host schedule " + gpu.id, [&] { return schedule_of(*program, gpu, context.control); });
    return std::make_shared<host::HostDiagram>(host::timeline_of(frame, program, schedule, context.control), gpu);
}

}  // namespace gridlens::views
