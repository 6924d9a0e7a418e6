#include "app/course/glossary.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "app/resources/resources.h"
#include "app/scene/prose.h"
#include "app/scene/toml/reader.h"
#include "gpu/base/text.h"
#include "gpu/base/utf8.h"
#include "gpu/source/tokens.h"

namespace gridlens::course {
namespace {

bool in_term(char c) { return is_ascii(c) && source::is_name_character(c); }

bool spelled_at(std::string_view text, std::size_t at, std::string_view spelling, bool is_code) {
    const std::string_view there = text.substr(at, spelling.size());
    const std::size_t end = at + spelling.size();
    if (there.size() != spelling.size() || (end < text.size() && in_term(text[end]) && in_term(there.back())))
        return false;
    if (is_code) return there == spelling && std::ranges::any_of(spelling, [](char c) { return c < 'a' && c != ' '; });
    return std::ranges::equal(there, spelling,
                              [](unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); });
}

}  // namespace

std::vector<Term> parse_glossary(std::string_view text, const std::string& name) {
    const scene::Field root = scene::parse_toml(text, name, "the glossary");
    root.allow_only({"term"});
    std::set<std::string> taken;
    const auto spelling = [&taken](const scene::Field& field) {
        if (field.text().empty()) field.fail("is empty");
        if (!taken.insert(field.text()).second) field.fail("repeats " + field.text());
        return field.text();
    };
    std::vector<Term> terms;
    for (const scene::Field& entry : root.at("term").items()) {
        entry.allow_only({"name", "also", "means", "lesson"});
        Term& term = terms.emplace_back(Term{.name = spelling(entry.at("name")), .means = entry.at("means").text()});
        scene::parse_prose(term.means, entry.at("means").place());
        if (const auto also = entry.find("also")) {
            for (const scene::Field& item : also->items()) term.also.push_back(spelling(item));
        }
        if (const auto lesson = entry.find("lesson")) term.lesson = lesson->text();
    }
    return terms;
}

const std::vector<Term>& glossary() {
    static const std::vector<Term> terms =
        parse_glossary(resources::files().at("assets/glossary.toml"), "glossary.toml");
    return terms;
}

std::vector<const Term*> search_terms(std::string_view text, const std::vector<Term>& terms) {
    enum Match : u8 { Whole, Start, Inside, InMeaning, Nowhere };
    const std::string wanted = lowered(trimmed(text));
    const auto match_in = [&](const std::string& spelling) {
        const std::size_t at = lowered(spelling).find(wanted);
        return at == std::string::npos ? Nowhere : at > 0 ? Inside : spelling.size() > wanted.size() ? Start : Whole;
    };
    std::multimap<std::pair<Match, std::string>, const Term*> ranked;
    for (const Term& term : terms) {
        Match best = std::min(match_in(term.name), match_in(term.means) == Nowhere ? Nowhere : InMeaning);
        for (const std::string& spelling : term.also) best = std::min(best, match_in(spelling));
        const std::size_t letters = std::min(term.name.find_first_not_of('_'), term.name.size());
        if (best != Nowhere) ranked.insert({{best, lowered(term.name.substr(letters))}, &term});
    }
    const auto found = std::views::values(ranked);
    return {found.begin(), found.end()};
}

std::vector<Mention> mentions_in(std::string_view text, bool is_code, const std::vector<Term>& terms) {
    std::vector<Mention> mentions;
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (text[at] == ' ' || (at > 0 && in_term(text[at - 1]))) continue;
        Mention best = {at};
        for (const Term& term : terms) {
            const auto consider = [&](const std::string& spelling) {
                // The window asks in every frame, and the first letter, in either case, rules out nearly all.
                if ((spelling[0] | ' ') != (text[at] | ' ')) return;
                if (spelling.size() > best.length && spelled_at(text, at, spelling, is_code))
                    best = {at, spelling.size(), &term};
            };
            consider(term.name);
            std::ranges::for_each(term.also, consider);
        }
        if (best.term == nullptr) continue;
        mentions.push_back(best);
        at += best.length - 1;
    }
    return mentions;
}

}  // namespace gridlens::course
