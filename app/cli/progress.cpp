#include "app/cli/progress.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ostream>

#include "gpu/base/text.h"
#include "gpu/platform/terminal.h"

namespace gridlens::cli {
namespace {

constexpr std::chrono::seconds quiet_time{1}, least_measured_time{1}, time_worth_advice{90};

// A terminal's commands. `row_down` keeps the column, and scrolls at the bottom.
constexpr std::string_view save_cursor = "\0337", restore_cursor = "\0338", row_down = "\033D", row_up = "\033M";
constexpr std::string_view start_of_next_row = "\x1b[B\r", erase_to_the_right = "\x1b[K", erase_downwards = "\x1b[J";

/// "40 s", "4 min", "2.5 h".
std::string duration_text(std::chrono::seconds time) {
    const auto seconds = time.count();
    if (seconds < 100) return fmt::format("{} s", seconds);
    if (seconds < 6000) return fmt::format("{} min", (seconds + 30) / 60);
    return fmt::format("{:.1f} h", static_cast<double>(seconds) / 3600);
}

/// Adds the text's words in rows of at most `width` characters. Only ASCII is sure to take one column a byte.
void add_rows(std::vector<std::string>& rows, std::string text, std::size_t width) {
    std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
    rows.emplace_back();
    for (const std::string& word : split(text, ' ')) {
        if (!rows.back().empty() && rows.back().size() + 1 + word.size() > width) rows.emplace_back();
        rows.back() += (rows.back().empty() ? "" : " ") + word.substr(0, width);
    }
}

}  // namespace

void TimeEstimate::add(Terminal::Time time, float fraction) {
    if (fraction == latest_.fraction) return;
    if (fraction < latest_.fraction || first_.fraction == 0) first_ = {time, fraction};
    latest_ = {time, fraction};
}

std::optional<std::chrono::seconds> TimeEstimate::time_left() const {
    const std::chrono::duration<double> measured = latest_.time - first_.time;
    if (measured < least_measured_time || latest_.fraction >= 1) return std::nullopt;
    const double left = measured.count() * (1 - latest_.fraction) / (latest_.fraction - first_.fraction);
    return std::chrono::seconds(std::llround(std::max(left, 1.0)));
}

ProgressDisplay::ProgressDisplay(const Terminal& terminal, Control& control)
    : terminal_(terminal), control_(control), on_terminal_(terminal::understands_commands(terminal.descriptor)) {}

void ProgressDisplay::begin(WorkTitle title) {
    if (!on_terminal_) return;
    const std::scoped_lock lock(mutex_);
    control_.set_progress(0);
    title_ = std::move(title);
    began_ = terminal_.now();
    estimate_ = {};
    advises_ = false;
    if (updater_.joinable() || terminal_.interval.count() == 0) return;
    updater_ = std::jthread([this](const std::stop_token& stop) {
        std::mutex unshared;
        std::unique_lock asleep(unshared);
        std::condition_variable_any alarm;
        while (!alarm.wait_for(asleep, stop, terminal_.interval, [&stop] { return stop.stop_requested(); })) update();
    });
}

void ProgressDisplay::end() {
    const std::scoped_lock lock(mutex_);
    title_.reset();
    draw({});
}

void ProgressDisplay::print(std::ostream& to, const std::string& text) {
    const std::scoped_lock lock(mutex_);
    draw({});
    to << text << std::flush;
}

void ProgressDisplay::update() {
    const std::scoped_lock lock(mutex_);
    if (!title_) return;
    const Terminal::Time now = terminal_.now();
    estimate_.add(now, control_.progress());
    if (now - began_ < quiet_time || terminal::is_in_background(terminal_.descriptor)) return;
    if (!drawn_.empty() || title_->is_alone()) draw(rows_at(now, terminal::columns_of(terminal_.descriptor)));
}

std::vector<std::string> ProgressDisplay::rows_at(Terminal::Time now, std::size_t columns) {
    const std::optional<std::chrono::seconds> left = estimate_.time_left();
    const auto spent = std::chrono::floor<std::chrono::seconds>(now - began_);
    advises_ |= left.value_or(spent) >= time_worth_advice;
    const std::string state =
        left ? fmt::format("{}%, about {} left", static_cast<int>(100 * control_.progress()), duration_text(*left))
             : duration_text(spent) + " so far";
    std::vector<std::string> rows;
    // The last column stays free, since a terminal may go on to the next row from there.
    add_rows(rows, fmt::format("{}: {}", title_->subject, state), columns - 1);
    if (advises_ && !title_->advice.empty()) add_rows(rows, "This will take minutes. " + title_->advice, columns - 1);
    return rows;
}

void ProgressDisplay::draw(const std::vector<std::string>& rows) {
    if (rows == drawn_) return;
    drawn_ = rows;
    std::string text;
    // Any scrolling comes first, because it would move the text away from a saved cursor.
    for (const std::string_view move : {row_down, row_up}) {
        for (std::size_t row = 0; row < std::max<std::size_t>(rows.size(), 1); ++row) text += move;
    }
    text += save_cursor;
    for (const std::string& row : rows) text += fmt::format("{}{}{}", start_of_next_row, row, erase_to_the_right);
    text += fmt::format("{}{}{}", rows.empty() ? start_of_next_row : "", erase_downwards, restore_cursor);
    if (!terminal::write_at_once(terminal_.descriptor, text)) drawn_.clear();
}

}  // namespace gridlens::cli
