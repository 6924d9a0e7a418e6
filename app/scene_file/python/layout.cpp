#include "app/scene_file/python/layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "app/scene/fragment.h"
#include "app/scene_file/python/formatting.h"
#include "gpu/base/text.h"
#include "gpu/source/compile_input.h"

namespace gridlens::scene_file::python {
namespace {

using Letters = std::span<const Letter>;

std::vector<Letters> runs_by_literal(const TracedText& code) {
    std::vector<Letters> runs;
    for (auto at = code.begin(); at != code.end(); at += std::ssize(runs.back()))
        runs.emplace_back(
            at, std::find_if(at, code.end(), [at](const Letter& next) { return next.literal != at->literal; }));
    return runs;
}

/// Appends a stretch that cannot stand on its own lines. Its whole lines become a header.
void append_foreign(LaidOut& result, Letters run, const std::string& variable) {
    const std::string text = plain_text({run.begin(), run.end()});
    const std::size_t size = text.find('\n') == std::string::npos         ? 0
                             : text.ends_with('}') || text.ends_with(';') ? text.size()
                                                                          : text.rfind('\n') + 1;
    if (!trimmed(text.substr(0, size)).empty()) {
        const std::string stem =
            unknown_name(variable.empty() ? "code" : variable).substr(source::python_value_prefix.size());
        std::string name = stem + ".inc";
        for (int number = 2; !result.headers.try_emplace(name, text.substr(0, size)).second; ++number)
            name = fmt::format("{}_{}.inc", stem, number);
        append(result.text, fmt::format("{}#include \"{}\"", soft_break, name));
    }
    if (size > 0) result.text.push_back({soft_break});
    append(result.text, text.substr(size));
}

/// The code, in which the letters that are still written stand in the order of their lines.
LaidOut in_line_order(const TracedText& code, u32 anchor, std::span<const Literal> literals) {
    const std::vector<Letters> runs = runs_by_literal(code);
    LaidOut result;
    u32 line = 0;
    for (auto run = runs.begin(); run != runs.end(); ++run) {
        const Letter &first = run->front(), &last = run->back();
        const auto next =
            std::find_if(run + 1, runs.end(), [anchor](Letters later) { return later[0].literal == anchor; });
        const bool is_in_order = first.line >= line && (next == runs.end() || last.line <= next->front().line);
        if (!first.is_written() || (literals[first.literal].cell == literals[anchor].cell && is_in_order)) {
            result.text.insert(result.text.end(), run->begin(), run->end());
            line = std::max(line, last.line);
        } else {
            append_foreign(result, *run, literals[first.literal].name);
        }
    }
    return result;
}

/// Puts each letter on its own line, unless that would change what the code means.
class LineWriter {
public:
    void add(Letters rest) {
        Letter letter = rest[0];
        if (letter.value == soft_break) {
            must_break_ = !trimmed(logical_line_).empty();
            return;
        }
        if (std::exchange(must_break_, false) && (letter.value != '\n' || line_ < letter.line)) end_line({'\n'});
        while (line_ < letter.line) pad(letter.value);
        if (letter.value == '\n' && !can_join(rest)) {
            if (logical_line_.empty() && letter.literal != literal_) append(text_, scene::python_line);
            end_line(letter);
        } else {
            if (letter.value == '\n') letter.value = ' ';
            text_.push_back(letter);
            logical_line_ += letter.value;
        }
        literal_ = letter.literal;
    }

    TracedText take() { return std::move(text_); }

private:
    /// Whether a line end and a space mean the same here.
    bool is_free_form() const {
        return logical_line_.find_first_of("#\\") == std::string::npos &&
               logical_line_.find("//") == std::string::npos && std::ranges::count(logical_line_, '"') % 2 == 0;
    }

    /// Whether the "\n" that `rest` starts with can be a space, so that what follows it stays on its line.
    bool can_join(Letters rest) const {
        const auto is_blank = [](const Letter& letter) { return letter.value == ' ' || letter.value == '\t'; };
        const auto next = std::find_if_not(rest.begin() + 1, rest.end(), is_blank);
        return next != rest.end() && next->is_written() && next->line <= line_ && is_free_form() &&
               (next->value != '#' || trimmed(logical_line_).empty()) && rest[0].line == next->line;
    }

    void end_line(const Letter& newline) {
        text_.push_back(newline);
        logical_line_.clear();
        ++line_;
    }

    /// Goes down a line where the code does not.
    void pad(char next) {
        if (logical_line_.empty()) {
            append(text_, scene::python_line);
        } else if (!is_free_form() || next == '#' ||
                   (std::string_view(" ;{}(),").find(logical_line_.back()) == std::string_view::npos && next > ' ')) {
            append(text_, "\\\n");
            ++line_;
            return;
        }
        end_line({'\n'});
    }

    TracedText text_;
    std::string logical_line_;  ///< since the last line end that no backslash splices
    u32 line_ = 1, literal_ = Letter::no_literal;
    bool must_break_ = false;
};

}  // namespace

LaidOut laid_out(const TracedText& code, u32 anchor, std::span<const Literal> literals) {
    LaidOut result = in_line_order(code, anchor, literals);
    LineWriter writer;
    for (std::size_t at = 0; at < result.text.size(); ++at) writer.add(Letters(result.text).subspan(at));
    result.text = writer.take();
    return result;
}

}  // namespace gridlens::scene_file::python
