// What the page's front end and the viewer say to each other. app/web/messages.ts has the same types.
#pragma once

#include <functional>

#include "app/figure/paint_list.h"

namespace gridlens::viewer {

/// Lengths are in CSS pixels.
struct Screen {
    float stage_width = 800, stage_height = 520, card_width = 340;
    float density = 1;  ///< device pixels for each CSS pixel
    picture::ThemeKind theme = picture::ThemeKind::Light;
    bool colour_blind = false;
};

/// `name` is a widget's, or one of those that Viewer::answer() lists.
struct Command {
    std::string name;
    std::optional<std::string> text;  ///< what was typed
    double value = 0;                 ///< a choice's number, a notch of a track, or the factor of a zoom
    picture::Point at, by;            ///< of the pointer; a slider's arrow keys give `by.x`
};

struct Request {
    Screen screen;
    std::vector<Command> commands;
    double time = 0;    ///< in seconds, from any start
    u32 random = 0;     ///< for the numbers of questions, and for shuffles
    bool held = false;  ///< the student has stopped the run, so it must not start again yet
};

struct Span {
    std::string text;
    bool code = false, bold = false;
    picture::Colour colour;           ///< none for the usual ink
    std::optional<std::size_t> term;  ///< its number in the glossary
};
using Prose = std::vector<Span>;

/// One control, or one line of words among controls.
struct Widget {
    enum class Kind : u8 { Button, Toggle, Switch, Choice, List, Slider, Track, Entry, Words, Count };
    Kind kind = Kind::Button;
    std::string name;  ///< unique on the page, and the same from one reply to the next
    std::string label, tip;
    std::string text;                  ///< what a slider, a track, an entry or a count says
    std::vector<std::string> choices;  ///< an entry may have one, which is the label of its button
    u64 value = 0, notches = 0;        ///< the chosen one, 1 for on, or the notch of a slider or a track
    Prose prose;
    bool strong = false;  ///< a button that is the usual next thing to do, or a count that is bad news
    bool code = false, disabled = false;
    std::function<void(const Command&)> act;  ///< this stays in the viewer
};

struct Group {
    std::string title;  ///< may be empty
    std::vector<Widget> widgets;
};

struct Picture {
    float width = 0, height = 0;
    figure::PaintList marks;
    std::string description;  ///< for a screen reader
};

struct Stage {
    Picture picture;
    bool is_pair = false;
    bool zooms = false, zoomed = false;  ///< whether the picture has cameras, and whether one of them has moved in
    bool clickable = false;              ///< what is under the pointer
    std::string tip;                     ///< about what is under the pointer
};

struct Card {
    std::string name, heading;  ///< a card with no heading belongs under that of the card before it
    std::string tip;            ///< what a click does; empty if it does nothing
    bool is_button = false;     ///< a click does the same anywhere on it
    Picture picture;
};

struct Steps {
    std::optional<std::size_t> shown;  ///< none while the student explores
    std::vector<std::string> captions;
    Prose headline;
    std::vector<Prose> paragraphs;
    Prose feedback;
    bool solved = false;  ///< the step's question has been answered rightly
    std::vector<Widget> task, way;
};

struct Reply {
    std::size_t scene = 0;  ///< its number in the bundle
    std::string address;    ///< opens this same moment
    picture::Theme theme;
    Steps steps;
    Widget view;  ///< the list of views
    std::vector<Group> settings;
    std::vector<Widget> tools, timeline;
    Stage stage;
    std::vector<Card> cards;
    Prose verdict;
    std::string problem;  ///< why the state cannot be shown; the pictures are then of an earlier one
    std::string notice;
    std::optional<double> wake_in;  ///< the seconds after which to send another request, while playing
};

}  // namespace gridlens::viewer
