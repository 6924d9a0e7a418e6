#include "app/viewer/address.h"

#include <fmt/format.h>

#include <charconv>

#include "app/scene/deck_format.h"
#include "gpu/base/error.h"
#include "gpu/base/text.h"

namespace gridlens::viewer {
namespace {

/// Leaves only characters that mail and chat programs keep in a link.
std::string percent_encoded(std::string_view text) {
    std::string result;
    for (const unsigned char c : text) {
        const bool plain = c < 128 && (std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.' || c == ',');
        result += plain ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
    }
    return result;
}

std::string percent_decoded(std::string_view text) {
    std::string result;
    for (std::size_t at = 0; at < text.size(); ++at) {
        u8 byte = 0;
        const bool escaped = text[at] == '%' && at + 2 < text.size() &&
                             std::from_chars(&text[at + 1], &text[at + 2] + 1, byte, 16).ptr == &text[at + 2] + 1;
        result += escaped ? static_cast<char>(byte) : text[at];
        if (escaped) at += 2;
    }
    return result;
}

bool is_numbers(std::string_view value) {
    return value.find_first_of("-0123456789") == 0 && value.find_first_not_of("0123456789,.e+-") == std::string::npos;
}

/// A word loses its quotes, a list its brackets, and each entry of a table becomes a key of its own.
void add_field(Address& address, const std::string& key, const scene::Field& field) {
    using enum scene::Field::Kind;
    switch (field.kind()) {
        case Integer: address.emplace_back(key, std::to_string(field.integer())); break;
        case Real: address.emplace_back(key, fmt::format("{:.8g}", field.real())); break;
        case Boolean: address.emplace_back(key, fmt::to_string(field.boolean())); break;
        case Text: address.emplace_back(key, field.text()); break;
        case Array: {
            std::string list;
            for (const scene::Field& item : field.items())
                list += (list.empty() ? "" : ",") + std::to_string(item.integer());
            address.emplace_back(key, list);
            break;
        }
        case InlineTable:
        case Table:
            for (const scene::Field& entry : field.entries())
                add_field(address, key.empty() ? entry.key() : key + "." + entry.key(), entry);
            break;
        case DateOrTime: break;
    }
}

std::string toml_value(const std::string& value) {
    if (!is_numbers(value)) return value == "true" || value == "false" ? value : scene::toml_string(value);
    return value.find(',') == std::string::npos ? value : "[" + value + "]";
}

}  // namespace

Address parse_address(std::string_view text) {
    Address address;
    for (const std::string& part : split(text, '&')) {
        if (const std::size_t sign = part.find('='); sign != std::string::npos)
            address.emplace_back(percent_decoded(part.substr(0, sign)), percent_decoded(part.substr(sign + 1)));
    }
    return address;
}

std::string address_text(const Address& address) {
    std::string text;
    for (const auto& [key, value] : address)
        text += fmt::format("{}{}={}", text.empty() ? "" : "&", percent_encoded(key), percent_encoded(value));
    return text;
}

std::optional<std::string> take_key(Address& address, std::string_view key) {
    const auto found = std::ranges::find(address, key, &Address::value_type::first);
    if (found == address.end()) return std::nullopt;
    std::string value = std::move(found->second);
    address.erase(found);
    return value;
}

std::optional<u32> take_number(Address& address, std::string_view key, u32 least, u32 most) {
    const std::optional<std::string> text = take_key(address, key);
    if (!text) return std::nullopt;
    u32 number = 0;
    const auto [end, error] = std::from_chars(text->data(), text->data() + text->size(), number);
    if (error != std::errc() || end != text->data() + text->size() || number < least || number > most)
        throw BadInput(fmt::format("{} must be a whole number from {} to {}", key, least, most));
    return number;
}

void add_states(Address& address, const scene::Slide& slide, const scene::Scene& scene) {
    const std::string text = scene::deck_text({.current = {slide.state, slide.beside}}, scene);
    const std::size_t before = address.size();
    add_field(address, "", scene::parse_toml(text, "address", "the address").at("state"));
    if (slide.beside && (address.size() == before || !address.back().first.starts_with("beside.")))
        address.emplace_back("beside.launch", "0");
    if (address.size() == before) address.emplace_back("launch", "0");
}

void read_states(const Address& address, scene::Slide& slide, const scene::Scene& scene) {
    std::string text = "[state]\n";
    for (const auto& [key, value] : address) {
        std::string dotted;
        for (const std::string& part : split(key, '.'))
            dotted += (dotted.empty() ? "" : ".") + scene::toml_string(part);
        text += fmt::format("{} = {}\n", dotted, toml_value(value));
    }
    try {
        const scene::Slide read = scene::read_deck(scene::parse_toml(text, "address", "the address"), scene).current;
        slide.state = read.state;
        slide.beside = read.beside;
    } catch (const BadInput& error) {
        const std::string message = error.what();  // it begins with a line of `text`, which the student never saw
        throw BadInput(message.substr(message.starts_with("address:") ? message.find(' ') + 1 : 0));
    }
}

}  // namespace gridlens::viewer
