// The page's keys. They are the window's, as far as a page has the same things to do.
#pragma once

#include "app/viewer/session.h"

namespace gridlens::viewer {

struct Key {
    /// As KeyboardEvent.key has them, with letters in lower case. An arrow may have "Shift+" in front.
    std::vector<std::string> names;
    std::string label, purpose;
    std::function<void(Session&, std::size_t name)> act;  ///< null where the key only presses a widget
    std::vector<std::string> widgets;                     ///< that each name presses
};

const std::vector<Key>& keys();

}  // namespace gridlens::viewer
