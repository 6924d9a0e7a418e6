#include "app/viewer/keys.h"

#include "app/run/commands.h"

namespace gridlens::viewer {
namespace {

/// The first of two keys goes back, and the second on.
int way_of(std::size_t name) { return name % 2 == 0 ? -1 : 1; }
int across(std::size_t arrow) { return arrow < 2 ? way_of(arrow) : 0; }
int down(std::size_t arrow) { return arrow < 2 ? 0 : way_of(arrow); }

}  // namespace

const std::vector<Key>& keys() {
    using Name = std::size_t;
    static const std::vector<Key> table = {
        {{"PageUp", "PageDown"},
         "PgUp, PgDn",
         "The step before; reveal, or the next step",
         [](Session& s, Name name) { s.walk(way_of(name)); }},
        {{",", "."}, ",  .", "Back and on in time", [](Session& s, Name name) { s.player.step(way_of(name)); }},
        {{" "}, "Space", "Play or pause", {}, {"play"}},
        {{"<", ">"}, "<  >", "Slower, faster", [](Session& s, Name name) { s.player.change_speed(way_of(name)); }},
        {{"[", "]"},
         "[  ]",
         "Step by launch, block, barrier, warp or line",
         [](Session& s, Name name) { s.player.change_grain(way_of(name)); }},
        {{"Home", "End"},
         "Home, End",
         "To the start of time, and to its end",
         [](Session& s, Name name) { name == 0 ? s.player.go_to_start() : s.player.go_to_end(); }},
        {{"w"}, "W", "Step the selected thread's warp", [](Session& s, Name) { s.player.step_selected_warp(); }},
        {{"s"}, "S", "Shuffle, with several blocks at once", [](Session& s, Name) { s.player.shuffle(); }},
        {{"n"}, "N", "Next finding", [](Session& s, Name) { s.navigator.go_to_next_finding(); }},
        {{"ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"},
         "Arrows",
         "In the picture: move the selection",
         [](Session& s, Name name) { s.navigator.move_selection(across(name), down(name)); }},
        {{"Shift+ArrowLeft", "Shift+ArrowRight", "Shift+ArrowUp", "Shift+ArrowDown"},
         "Shift+arrows",
         "In the picture: pan",
         [](Session& s, Name name) { s.navigator.pan(across(name), down(name)); }},
        {{"-", "+", "="}, "-  +", "Zoom", {}, {"zoom out", "zoom in", "zoom in"}},
        {{"o"},
         "O",
         "Select, pan and zoom in threads, or in memory",
         [](Session& s, Name) { s.navigator.switch_pane(); }},
        {{"f"}, "F", "Fit", {}, {"fit"}},
        {{"z"}, "Z", "Fold a large launch, or show it whole", {}, {"fold"}},
        {{"t"}, "T", "threadIdx or global index", {}, {"global"}},
        {{"v"}, "V", "Indices or values", {}, {"values"}},
        {{"a"}, "A", "In its shape, or as 1D", {}, {"flat"}},
        {{"m"}, "M", "Next buffer", [](Session& s, Name) { s.navigator.next_buffer(); }},
        {{"b"},
         "B",
         "The first switch, such as the bounds check",
         [](Session& s, Name) {
             if (s.scene()->switches.empty()) return;
             const std::string& name = s.scene()->switches[0].name;
             run::set_value(s.state(), name, s.state().setup.values.at(name) != 0 ? 0 : 1);
         }},
        {{"Escape"},
         "Esc",
         "Stop, or deselect",
         [](Session& s, Name) {
             if (!s.player.playing()) s.state().selection = {};
             s.player.stop();
         }},
    };
    return table;
}

}  // namespace gridlens::viewer
