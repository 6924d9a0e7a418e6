// The controls of a page. Each has what it does with it, which refers to the session.
#pragma once

#include "app/viewer/messages.h"
#include "app/viewer/session.h"

namespace gridlens::viewer {

Widget button(std::string name, std::string label, std::string tip, const std::function<void()>& action);
/// A line of words, with its names set as code.
Widget words(std::string name, const std::string& text, picture::Colour colour = {});
Prose prose_of(const picture::Run& run);

Widget view_list(Session& session);
/// The view's own controls, the launches, the sliders, the grid, the switches, the colours, and the launch's counts.
std::vector<Group> settings_of(Session& session, const picture::Theme& theme);
/// How the picture is labelled and seen.
std::vector<Widget> tools_of(Session& session);
std::vector<Widget> timeline_of(Session& session, const picture::Theme& theme);

}  // namespace gridlens::viewer
