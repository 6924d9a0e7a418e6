// A scene in one of the hardware views, on the simulator. Change `state`, and ask again.
#pragma once

#include <gtest/gtest.h>

#include "app/figure/parts.h"
#include "app/native/tools.h"
#include "app/run/lessons.h"
#include "app/run/runner.h"
#include "app/views/diagram.h"

namespace gridlens::test {

class Viewing {
public:
    Viewing(scene::Scene opened, scene::ViewKind subject)
        : state(opened.deck.current.state), scene_(std::make_shared<scene::Scene>(std::move(opened))) {
        state.view.kind = subject;
    }

    const std::shared_ptr<const run::Outcome>& outcome() {
        if (!outcome_ || outcome_->setup != state.setup) outcome_ = runner_.run(scene_, state.setup, control);
        return outcome_;
    }

    run::Frame frame() {
        run::Timeline timeline(outcome());
        return run::complete_frame(outcome(), state, timeline, control);
    }

    std::shared_ptr<const views::Diagram> diagram() { return views::make_diagram(frame(), cache, control, timing); }
    double fact(const std::string& name) { return diagram()->facts().at(name); }

    /// Whether the drawn text has these words, on one line or over several.
    bool says(std::string_view words) {
        picture::Drawing drawing;
        draw(drawing);
        std::string text;
        for (const picture::Mark& mark : drawing) {
            if (const auto* line = std::get_if<picture::Text>(&mark)) text += line->text + ' ';
        }
        return text.find(words) != std::string::npos;
    }

    /// The first hotspot whose tip starts so.
    void click(std::string_view tip) {
        picture::Drawing drawing;
        for (const views::Hotspot& spot : draw(drawing)) {
            if (spot.tip.starts_with(tip) && spot.choose) return spot.choose(state);
        }
        ADD_FAILURE() << "Nothing to click for " << tip;
    }

    scene::State state;
    views::Timing timing = views::Timing::Unasked;
    views::ViewCache cache;
    Control control;

private:
    std::vector<views::Hotspot> draw(picture::Drawing& drawing) {
        const picture::Style style = figure::Options().style(1);
        return views::draw_diagram(drawing, *diagram(), frame(), style, {0, 0, 900, 560});
    }

    std::shared_ptr<const scene::Scene> scene_;
    run::Runner runner_{native::tools()};
    std::shared_ptr<const run::Outcome> outcome_;
};

}  // namespace gridlens::test
