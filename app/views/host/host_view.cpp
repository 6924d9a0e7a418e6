#include "app/views/host/host_view.h"

#include <fmt/format.h>

#include <cmath>

#include "app/picture/highlight.h"
#include "app/run/commands.h"
#include "app/views/gpu_control.h"
#include "app/views/view_table.h"
#include "gpu/base/text.h"

namespace gridlens::views {
namespace host {
namespace {

double progress_of(const run::Frame& frame) {
    if (!frame.stop) return 1;
    const Moment& moment = frame.stop->moment;
    const u64 waves = run::wave_count(*frame.outcome, moment.order), ticks = frame.stop->wave_ticks;
    const double part = ticks == 0 ? 0 : static_cast<double>(moment.time.tick) / static_cast<double>(ticks);
    return waves == 0 ? 1 : std::min((static_cast<double>(moment.time.wave) + part) / static_cast<double>(waves), 1.0);
}

/// When the chosen call's work is done; but a mistake is shown as it is made, and the shown launch at the time cursor.
u64 moment_of(const Story& story) {
    const CallTiming& timing = story.timing();
    if (story.chosen == story.shown && story.progress < 1 && timing.task) {
        const Task& task = story.schedule->tasks[*timing.task];
        const u64 start = task.start - task.stalled;
        return start + static_cast<u64>(story.progress * static_cast<double>(task.end - start));
    }
    return story.schedule->mistakes.contains(story.chosen) ? timing.begins : timing.done;
}

void draw_code(Drawing& drawing, const Style& style, Rect row, std::string_view code, float size) {
    bool in_comment = false;
    const std::string text = shortened(style, {std::string(code), Font::Code}, size, row.width());
    for (Run run : picture::highlighted(text, in_comment, style.theme)) {
        run.font = Font::Code;
        row.left += put(drawing, style, run, size, {row.left, row.centre().y});
    }
}

void draw_calls(Drawing& drawing, const Style& style, Rect area, const Story& story, Hotspots& hotspots) {
    const picture::Theme& theme = style.theme;
    drawing.emplace_back(picture::Box{area, theme.card, theme.border, style.px(5), style.px(1)});
    area = area.inset(style.px(6));
    const std::vector<Call>& calls = story.program->calls;
    const float size = style.text_size(area.height() > style.px(500) ? 13 : 12), height = size * 1.5F;
    Rect title = area.cut_top(height);
    const std::size_t lines = std::max<std::size_t>(static_cast<std::size_t>(area.height() / height), 1);
    const std::size_t columns = area.width() >= style.px(680) && lines < calls.size() ? 2 : 1;
    const std::size_t room = std::min(lines * columns, calls.size());
    const float width = area.width() / static_cast<float>(columns);
    Rect column;
    const std::size_t first = std::min(story.chosen - std::min(story.chosen, room / 2), calls.size() - room);
    write(drawing, style, title.cut_left(title.width() / 2), {"The host's calls", Font::TextBold, theme.ink}, 12);
    if (room < calls.size())
        write(drawing, style, title, {fmt::format("{} of {}", room, grouped(calls.size())), Font::Text, theme.muted},
              11, Align::Right);
    const float gutter = style.width(std::to_string(first + room), Font::Code, size) + style.px(2);
    for (std::size_t number = first; number < first + room; ++number) {
        if ((number - first) % lines == 0) column = area.cut_left(width);
        if (number == first && columns == 2) column.cut_right(style.px(16));
        Rect row = column.cut_top(height);
        hotspots.push_back(hotspot_of(story, number, row));
        const bool wrong = story.schedule->mistakes.contains(number) && !story.frame.view.hidden;
        if (wrong || number == story.chosen) {
            drawing.emplace_back(picture::Box{row, wrong ? theme.bad_wash : theme.highlight,
                                              number == story.chosen ? theme.accent : Colour{}, style.px(3),
                                              style.px(1)});
        }
        write(drawing, style, row.cut_left(gutter),
              {wrong ? "!" : std::to_string(number), wrong ? Font::CodeBold : Font::Code,
               wrong ? theme.bad : theme.muted},
              11, Align::Right);
        row.cut_left(style.px(7));
        row.cut_right(style.px(6));
        // Findings name lines of the source, which the numbers of the calls are not.
        if (const std::string& line = calls[number].line; !line.empty()) {
            const float line_width = std::min(style.width(line, Font::Text, style.text_size(11)), row.width() / 3);
            write(drawing, style, row.cut_right(line_width + style.px(6)), {line, Font::Text, theme.muted}, 11,
                  Align::Right);
        }
        draw_code(drawing, style, row, calls[number].code, size);
    }
}

double microseconds(u64 nanoseconds) { return std::round(static_cast<double>(nanoseconds) / 1000); }

class HostDiagram final : public Diagram {
public:
    HostDiagram(Story story, model::GpuModel gpu) : story_(std::move(story)), gpu_(std::move(gpu)) {}

    Hotspots draw(Drawing& drawing, const Style& style, Rect area) const override {
        Hotspots hotspots;
        const bool lists = area.width() >= style.px(860);
        if (lists) {
            draw_calls(drawing, style, area.cut_right(std::min(area.width() * 0.35F, style.px(460))), story_, hotspots);
            area.cut_right(style.px(14));
        }
        const float gap = style.px(area.height() > style.px(460) ? 14 : 4);
        draw_headlines(drawing, style, area, headlines(style.theme));
        const float size = style.text_size(area.height() > style.px(330) ? 14 : 12);
        // A finding's message is longer than a call's account.
        const bool has_findings = !story_.schedule->mistakes.empty() && area.height() > style.px(460);
        const int account_lines = (lists ? 2 : 3) + (has_findings ? 1 : 0);
        const float account_height = size * picture::line_spacing * static_cast<float>(account_lines);
        Rect above = area;
        Drawing scrap;
        draw_key(scrap, style, above, key(style.theme));
        const float key_height = area.height() - above.height();

        // The rows of both parts grow together; where even the least do not fit, the memories give way first.
        const float room = area.height() - account_height - key_height - gap * 2;
        const auto needed = [&](float row) {
            return rows_height(story_, style, row) + memories_height(story_, style, std::max(row * 0.7F, 16.0F));
        };
        // Height to spare goes to the calls, where they are not at the side.
        const float spare = lists ? 0 : room - needed(34);
        const bool lists_below = spare >= style.text_size(12) * 1.5F * 4 + style.px(12) + gap;
        float row = lists_below ? 34 : 60;
        while (row > 17 && needed(row) > room) row -= 1;
        const float rows = std::min(rows_height(story_, style, row), std::max(room - style.px(44), room * 0.6F));
        Rect timeline = area.cut_top(rows + key_height);
        draw_key(drawing, style, timeline, key(style.theme));
        draw_rows(drawing, style, timeline, story_, hotspots);
        area.cut_top(gap);
        draw_account(drawing, style, area.cut_top(account_height), size, !lists);
        area.cut_top(gap);
        if (area.height() >= style.px(26))
            draw_memories(drawing, style, area.cut_top(memories_height(story_, style, std::max(row * 0.7F, 16.0F))),
                          story_, hotspots);
        area.cut_top(gap);
        if (lists_below) {
            const float all =
                style.text_size(12) * 1.5F * static_cast<float>(story_.program->calls.size() + 1) + style.px(13);
            draw_calls(drawing, style, area.cut_top(all), story_, hotspots);
        }
        return hotspots;
    }

    std::string basis() const override {
        const bool managed = !story_.schedule->moves.empty();
        return fmt::format(
            "{} Times are a model of the {}: {} a call, {:.0f} GB/s over PCIe{}; kernels go by their bytes and "
            "threads, not their arithmetic.",
            story_.program->origin, gpu_.name, duration_text(model::host::call_time), link_rate(),
            managed ? fmt::format(", {} for each {} KiB page that faults", duration_text(model::host::fault_time),
                                  page_bytes >> 10)
                    : fmt::format(" and {:.0f} GB/s to stage pageable memory", model::host::host_rate));
    }

    Facts facts() const override {
        const Totals& totals = story_.schedule->totals;
        const CallTiming& timing = story_.timing();
        const auto real = [](u64 count) { return static_cast<double>(count); };
        std::array<u64, 3> pages{};
        for (const ArrayState& state : story_.memories) {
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
                {"calls", real(story_.program->calls.size())},
                {"streams", real(story_.streams.size())},
                {"mistakes", real(story_.schedule->mistakes.size())},
                {"call", real(story_.chosen)},
                {"call_us", microseconds(timing.end - timing.start)},
                {"call_waiting_us", microseconds(timing.resumed - timing.blocked)},
                {"call_work_us", microseconds(timing.done - timing.begins)},
                {"call_pages", real(timing.pages)},
                {"moment_us", microseconds(story_.moment)},
                {"page_bytes", real(page_bytes)},
                {"link_gbs", link_rate()}};
    }

    std::vector<ViewControl> controls() const override {
        ViewControl call = {"Call", "The host's call at which the memories are shown", static_cast<i64>(story_.chosen),
                            0, std::ssize(story_.program->calls) - 1};
        call.set = [frame = story_.frame, program = story_.program](scene::State& state, i64 number) {
            number = std::clamp<i64>(number, 0, std::ssize(program->calls) - 1);
            state.view.hardware.call = static_cast<u32>(number);
            if (can_show(frame, program->calls[number])) run::show_launch(state, *program->calls[number].launch);
        };
        return {call, gpu_control(story_.frame)};
    }

private:
    double link_rate() const { return gpu_.link_bytes_per_second / 1e9 * model::host::link_share; }

    std::vector<Headline> headlines(const picture::Theme& theme) const {
        const Totals& totals = story_.schedule->totals;
        std::vector<Headline> all = {{duration_text(totals.elapsed), "in all"},
                                     {duration_text(totals.blocked), "host waits"}};
        all.push_back(story_.streams.size() > 1 ? Headline{duration_text(totals.overlap), "overlap"}
                                                : Headline{duration_text(totals.kernels), "in kernels"});
        const u64 copied = totals.bytes_to_device + totals.bytes_to_host;
        if (copied != 0 || story_.schedule->moves.empty()) all.push_back({byte_size(copied), "copied"});
        if (!story_.schedule->moves.empty()) {
            all.push_back({grouped(totals.pages_to_device + totals.pages_to_host), "pages moved"});
            if (copied == 0) all.push_back({grouped(totals.faults), "page faults"});
        }
        const std::size_t mistakes = story_.frame.view.hidden ? 0 : story_.schedule->mistakes.size();
        if (mistakes != 0) all.push_back({grouped(mistakes), mistakes == 1 ? "mistake" : "mistakes", theme.bad});
        for (Headline& headline : all) headline.value = answer(story_.frame, headline.value);
        return all;
    }

    std::vector<KeyEntry> key(const picture::Theme& theme) const {
        std::vector<KeyEntry> entries = {{"call", theme.muted},
                                         {"waiting", theme.masked, KeyEntry::Kind::Hatched},
                                         {"host work", theme.hues[4]},
                                         {"to device", colour_of(GpuEngine::ToDevice, theme)},
                                         {"kernel", colour_of(GpuEngine::Sms, theme)},
                                         {"to host", colour_of(GpuEngine::ToHost, theme)}};
        const auto is_within = [this](std::size_t task) {
            return story_.schedule->tasks[task].engine == GpuEngine::OnDevice;
        };
        if (std::ranges::any_of(story_.tasks, is_within))
            entries.push_back({"on device", colour_of(GpuEngine::OnDevice, theme)});
        return entries;
    }

    void draw_account(Drawing& drawing, const Style& style, Rect area, float size, bool with_code) const {
        const picture::Theme& theme = style.theme;
        const bool wrong = story_.schedule->mistakes.contains(story_.chosen) && !story_.frame.view.hidden;
        const std::string& line = story_.call().line;
        const Run number = {fmt::format("Call {}{}{}  ", story_.chosen, line.empty() ? "" : ", ", line), Font::TextBold,
                            wrong ? theme.bad : theme.accent};
        if (with_code) {
            Rect row = area.cut_top(size * picture::line_spacing);
            row.left += put(drawing, style, number, size, {row.left, row.centre().y});
            draw_code(drawing, style, row, story_.call().code, size);
        }
        std::string account = account_of(story_, story_.chosen);
        const auto draw_on = [&](Drawing& target) {
            std::vector<Run> runs = picture::with_code({account, Font::Text, wrong ? theme.bad : theme.ink});
            if (!with_code) runs.insert(runs.begin(), number);
            return flow(target, style, runs, size, {area.left, area.top}, area.width());
        };
        // A message that is too long loses its last words, and its tip has all of it.
        for (Drawing scrap; draw_on(scrap) > area.height() + 1; scrap.clear()) {
            const std::size_t space = account.rfind(' ');
            if (space == std::string::npos) break;
            account.replace(space, std::string::npos, "…");
        }
        draw_on(drawing);
    }

    Story story_;
    model::GpuModel gpu_;
};

}  // namespace
}  // namespace host

std::shared_ptr<const Diagram> make_host_diagram(const run::Frame& frame, const ViewContext& context) {
    using model::host::Call, model::host::Program, model::host::Schedule;
    const run::Outcome& outcome = *frame.outcome;
    const model::GpuModel gpu = gpu_of(frame);
    const bool per_run = outcome.source->host_calls_follow_setup();
    host::Story story = {.frame = frame, .progress = host::progress_of(frame)};
    const auto program = [&] { return outcome.source->host_calls(outcome, context.control); };
    story.program = per_run ? context.cache.of_run<Program>("host calls", program)
                            : context.cache.of_scene<Program>("host calls", program);
    const std::vector<Call>& calls = story.program->calls;
    if (calls.empty()) return remark("The capture has none of the host's calls.");
    const auto schedule = [&] {
        return schedule_of(*story.program,
                           {gpu.sms, gpu.threads, gpu.memory_bytes_per_second / 1e9, gpu.link_bytes_per_second / 1e9},
                           context.control);
    };
    const std::string key = "host schedule " + gpu.id;
    story.schedule =
        per_run ? context.cache.of_run<Schedule>(key, schedule) : context.cache.of_scene<Schedule>(key, schedule);

    const auto shown = std::ranges::find(calls, std::optional(outcome.setup.launch), &Call::launch);
    if (shown != calls.end()) story.shown = shown - calls.begin();
    const auto wanted = frame.view.hardware.call;
    story.chosen = std::min(wanted ? *wanted : story.shown.value_or(calls.size()), calls.size() - 1);
    story.moment = host::moment_of(story);
    story.memories = memories_at(*story.program, *story.schedule, story.moment, context.control);
    story.array_rows = host::array_rows_of(*story.program);
    host::choose_part(story);
    return std::make_shared<host::HostDiagram>(std::move(story), gpu);
}

}  // namespace gridlens::views
