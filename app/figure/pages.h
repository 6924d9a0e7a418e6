// Which slides an export has, and the pages that they become. Slides are small; pages are made one at a time.
#pragma once

#include "app/figure/layout.h"
#include "app/run/runner.h"

namespace gridlens::figure {

class FigurePages {
public:
    /// Throws Unsupported for more than most_pages.
    FigurePages(std::shared_ptr<const scene::Scene> scene, const scene::Deck& deck, Steps steps, run::Runner& runner,
                Control& control, views::Timing timing = views::Timing::Unasked);

    std::size_t size() const { return entries_.size(); }
    FigurePage page(std::size_t number);

    /// The pages that share this page's layout, itself included.
    /// All the steps of a timeline do; pins do where they show the same kinds of thing, with the same words.
    std::vector<std::size_t> laid_out_with(std::size_t number) const;
    /// The series refers to this object.
    PageSeries series(std::vector<std::size_t> numbers);

private:
    struct PlannedPage {
        scene::Slide slide;
        std::shared_ptr<const scene::Scene> scene;  ///< another scene where the page shows a solution
        course::Passage passage;
    };
    const course::FactSources& sources_of(std::size_t number);
    void add(scene::Slide slide, std::shared_ptr<const scene::Scene> scene = nullptr);
    void add_pins(const scene::Deck& deck);
    void add_steps(scene::Slide current, scene::Grain grain);

    std::shared_ptr<const scene::Scene> scene_;
    Steps steps_;
    course::SlideRunner runner_;
    Control& control_;
    std::vector<PlannedPage> entries_;
    std::optional<std::pair<std::size_t, course::FactSources>> last_;  ///< of the page that was made last
};

}  // namespace gridlens::figure
