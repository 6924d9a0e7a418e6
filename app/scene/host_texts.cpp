#include "app/scene/host_texts.h"

#include <algorithm>

#include "app/scene/deck_format.h"
#include "gpu/base/encoding.h"
#include "gpu/base/text.h"

namespace gridlens::scene {
namespace {

struct HostText {
    std::string text;
    toml::source_region region;
    bool is_key = false;
};

void add_host_texts(const toml::node& node, std::string_view key, std::vector<HostText>& texts) {
    if (node.is_string() && key != "label" && key != "sync" && key != "as")
        texts.push_back({node.as_string()->get(), node.source()});
    if (const toml::array* items = node.as_array()) {
        for (const toml::node& item : *items) add_host_texts(item, key, texts);
    }
    if (const toml::table* table = node.as_table()) {
        const bool of_buffers = key == "pinned" || key == "managed";
        for (const auto& [name, value] : *table) {
            if (of_buffers) texts.push_back({std::string(name.str()), name.source(), true});
            add_host_texts(value, of_buffers ? "" : name.str(), texts);
        }
    }
}

std::vector<HostText> placed_host_texts(const toml::table& root) {
    std::vector<HostText> texts;
    if (const toml::node* host = root.get("host")) add_host_texts(*host, "host", texts);
    std::ranges::sort(texts, [](const HostText& a, const HostText& b) { return a.region.begin < b.region.begin; });
    return texts;
}

}  // namespace

std::vector<std::string> host_texts_of(const toml::table& root) {
    std::vector<std::string> texts;
    for (HostText& placed : placed_host_texts(root)) texts.push_back(std::move(placed.text));
    return texts;
}

std::string with_host_texts(const std::string& text, const toml::table& root, const std::vector<std::string>& texts) {
    const std::vector<HostText> old = placed_host_texts(root);
    if (old.empty() || old.size() != texts.size()) return text;
    std::vector<std::string> lines = split(text, '\n');
    // From the end, so that the columns still to come hold. They count characters, not bytes.
    for (std::size_t at = old.size(); at-- > 0;) {
        const toml::source_position begin = old[at].region.begin, end = old[at].region.end;
        if (old[at].text == texts[at] || begin.line != end.line) continue;
        std::u32string characters = decode_utf8(lines.at(begin.line - 1));
        characters.replace(begin.column - 1, end.column - begin.column,
                           decode_utf8(old[at].is_key ? texts[at] : toml_string(texts[at])));
        std::string& line = lines[begin.line - 1] = "";
        for (const char32_t character : characters) line += encode_utf8(character);
    }
    std::string changed;
    for (const std::string& line : lines) changed += line + '\n';
    return changed;
}

}  // namespace gridlens::scene
