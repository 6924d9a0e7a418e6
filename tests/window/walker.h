// A user who does things at random: real keys, and the mouse on real controls.
#pragma once

#include <deque>
#include <random>
#include <set>

#include "tests/window/puppet.h"

namespace gridlens::test {

class Walker {
public:
    /// `home` is the puppet's. It gets the files that the walk may open.
    Walker(Puppet& puppet, const Scratch& home, u32 seed);

    /// One action, or a few that belong together.
    void act();

    /// Whether something costly, such as a compile, may be done now. It is allowed once in this many actions.
    bool affords(const std::string& what, u64 every);

    u64 actions = 0;
    std::deque<std::string> trail;  ///< the last actions
    std::set<std::string> clicked;  ///< the names of controls

private:
    u32 below(std::size_t count) { return static_cast<u32>(random_() % count); }
    bool one_in(u32 count) { return below(count) == 0; }
    template <class List>
    auto any_of(const List& list) {
        return *std::next(list.begin(), below(list.size()));
    }
    picture::Point somewhere_in(const picture::Rect& rect);
    void note(std::string action);

    void press(int chord);
    void type(const std::string& text);
    void drop(const std::string& name);
    void use_shortcut();
    void use_control();
    void use_picture();
    void use_entry();
    void use_dialog();
    void click_in_dialog();
    void edit_code();
    void use_desktop();
    bool leaves_home() const;

    Puppet& puppet_;
    std::filesystem::path home_;
    std::mt19937 random_;
    std::map<std::string, u64> spent_;
};

}  // namespace gridlens::test
