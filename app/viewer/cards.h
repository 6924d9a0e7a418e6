// The cards beside the picture: the kernel, the findings, the block in flight, the selected thread, and the output.
#pragma once

#include "app/viewer/messages.h"
#include "app/viewer/session.h"

namespace gridlens::viewer {

/// A card's name is that of the command which a click on it sends. Call Session::follow() first.
std::vector<Card> cards_of(Session& session, const Screen& screen);

/// Runs to the line of the kernel's card that is at this point.
void click_code(Session& session, const Screen& screen, picture::Point point);

}  // namespace gridlens::viewer
