// CUDA's terms, from assets/glossary.toml, and where they stand in a text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gridlens::course {

struct Term {
    std::string name;
    std::vector<std::string> also;  ///< other spellings, and plurals
    std::string means;              ///< prose: see rich_text() in passage.h
    std::string lesson;             ///< the id of the lesson that teaches the term; may be empty
};

/// `name` is for messages. Throws BadInput, with the line, for a bad entry or a spelling that two terms have.
std::vector<Term> parse_glossary(std::string_view text, const std::string& name);

/// The embedded terms, in the order of their file.
const std::vector<Term>& glossary();

/// The terms that contain the text, in any case. Matches in a name come first, whole or at its start, and matches in
/// the meaning alone come last. Terms that match equally well are in alphabetical order.
std::vector<const Term*> search_terms(std::string_view text, const std::vector<Term>& terms = glossary());

struct Mention {
    std::size_t at = 0, length = 0;
    const Term* term = nullptr;
};

/// Whole words in any case, in order, the longest where two begin alike. In code only CUDA's own names count, such as
/// threadIdx: a variable called `block` is no term.
std::vector<Mention> mentions_in(std::string_view text, bool is_code, const std::vector<Term>& terms = glossary());

}  // namespace gridlens::course
