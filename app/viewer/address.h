// The part of a page's address after the #, which says what is on the screen: "scene=vector-add&step=2&set.n=100".
// A state has the keys of a scene file's [state] table.
#pragma once

#include "app/scene/scene.h"

namespace gridlens::viewer {

/// Keys and values, in order and decoded.
using Address = std::vector<std::pair<std::string, std::string>>;

/// A part without a value is left out.
Address parse_address(std::string_view text);
std::string address_text(const Address& address);

/// Removes the key, and gives its value.
std::optional<std::string> take_key(Address& address, std::string_view key);
/// As take_key(). Throws BadInput unless the value is a whole number in the range.
std::optional<u32> take_number(Address& address, std::string_view key, u32 least, u32 most);

/// Adds the slide's state, and the one beside it. The result always has at least one key more.
void add_states(Address& address, const scene::Slide& slide, const scene::Scene& scene);
/// Gives the slide those states. Throws BadInput for a key or a value that the scene has no use for.
void read_states(const Address& address, scene::Slide& slide, const scene::Scene& scene);

}  // namespace gridlens::viewer
