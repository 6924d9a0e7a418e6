#include "app/scene/prose.h"

#include <fmt/format.h>

#include "gpu/base/error.h"
#include "gpu/base/text.h"

namespace gridlens::scene {
namespace {

/// "96", "-1,024.5"
bool is_numeral(std::string_view text) {
    if (text.starts_with('-')) text.remove_prefix(1);
    constexpr std::string_view digits = "0123456789";
    const std::size_t point = text.find('.');
    return !text.empty() && digits.find(text.front()) != std::string_view::npos &&
           digits.find(text.back()) != std::string_view::npos &&
           text.substr(0, point).find_first_not_of("0123456789,") == std::string_view::npos &&
           (point == std::string_view::npos || text.find_first_not_of(digits, point + 1) == std::string_view::npos);
}

// braces = "{" (numeral ["=" fact] | fact) "}"
Phrase number_phrase(std::string_view inner, Face face, const std::string& place) {
    Phrase phrase = {Phrase::Kind::Value, face};
    const std::size_t equals = inner.find('=');
    const std::string_view stated = trimmed(inner.substr(0, equals));
    if (is_numeral(stated) && (equals == std::string_view::npos || !inner.substr(equals).starts_with("=="))) {
        phrase.text = stated;
        if (equals == std::string_view::npos) return phrase;
        inner.remove_prefix(equals + 1);
    }
    phrase.fact = parse_fact(std::string(trimmed(inner)), place);
    return phrase;
}

class ProseReader {
public:
    ProseReader(std::string_view text, const std::string& place) : text_(text), place_(place) {}

    std::vector<Phrase> whole() {
        for (; at_ < text_.size(); ++at_) {
            const char c = text_[at_];
            if (c == '`') {
                if (!code_ && text_.find('`', at_ + 1) == std::string_view::npos) fail("this ` is never closed");
                code_ = !code_;
            } else if (c == '*' && !code_ && (emphasis_ || opens_emphasis())) {
                emphasis_ = !emphasis_;
            } else if (c == '}' && !code_) {
                fail("this } closes nothing; put it in backticks to show it");
            } else if (c != '{' || !take_number()) {
                if (phrases_.empty() || phrases_.back().kind != Phrase::Kind::Text || phrases_.back().face != face())
                    phrases_.push_back({.face = face()});
                phrases_.back().text += c;
            }
        }
        return std::move(phrases_);
    }

private:
    Face face() const { return code_ ? Face::Code : emphasis_ ? Face::Emphasis : Face::Plain; }

    /// A star that stands between blanks, or within a word, is a product.
    bool opens_emphasis() const {
        const std::size_t end = text_.find('*', at_ + 1);
        return end != std::string_view::npos && end > at_ + 1 && text_[at_ + 1] != ' ' && text_[end - 1] != ' ' &&
               (at_ == 0 || std::isalnum(static_cast<unsigned char>(text_[at_ - 1])) == 0);
    }

    /// In code, braces that hold no number are C's own.
    bool take_number() {
        const std::size_t end = text_.find_first_of("{}`", at_ + 1);
        const bool closed = end != std::string_view::npos && text_[end] == '}';
        if (code_ && (!closed || text_[at_ + 1] == ' ')) return false;
        if (!closed) fail("this { is never closed; put it in backticks to show it");
        try {
            phrases_.push_back(number_phrase(text_.substr(at_ + 1, end - at_ - 1), face(), place_));
        } catch (const BadInput&) {
            if (code_) return false;
            throw;
        }
        at_ = end;
        return true;
    }

    [[noreturn]] void fail(std::string_view what) const {
        const std::size_t end = std::min(text_.find('\n', at_), text_.find(' ', at_ + 30));
        throw BadInput(fmt::format("{}: {}\n    {}\n    ^", place_, what, text_.substr(at_, end - at_)));
    }

    std::string_view text_;
    const std::string& place_;
    std::size_t at_ = 0;
    bool code_ = false, emphasis_ = false;
    std::vector<Phrase> phrases_;
};

}  // namespace

std::vector<Phrase> parse_prose(std::string_view text, const std::string& place) {
    return ProseReader(trimmed(text), place).whole();
}

std::vector<ValueRange> parse_choices(std::string_view text, const std::string& place) {
    std::vector<ValueRange> ranges;
    const auto parsed = [&](std::string_view part) { return parse_expression(std::string(trimmed(part)), place); };
    for (const std::string& item : split_expressions(text)) {
        const std::size_t dots = item.find("..");
        ranges.push_back(
            {parsed(item.substr(0, dots)), parsed(dots == std::string_view::npos ? item : item.substr(dots + 2))});
    }
    return ranges;
}

}  // namespace gridlens::scene
