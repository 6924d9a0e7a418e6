// Which slides an export has, and the pages that they become. Slides are small; pages are made one at a time.
#pragma once

#include "app/figure/layout.h"
#include "app/run/runner.h"

namespace gridlens::figure {

class FigurePages {
public:
    /// Throws Unsupported for more than most_pages, and BadInput for a range that starts past the last page.
    FigurePages(std::shared_ptr<const scene::Scene> scene, const scene::Deck& deck, Sequence sequence,
                run::Runner& runner, Control& control, views::Timing timing = views::Timing::Unasked);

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
        std::string setting;
    };
    const course::FactSources& sources_of(std::size_t number);
    /// Leaves out a page that is outside the range.
    void add(scene::Slide slide, std::shared_ptr<const scene::Scene> scene = nullptr, std::string setting = {});
    scene::Slide with_headline_only(const scene::Slide& slide);
    void add_values(const scene::Slide& current);
    void add_pins(const scene::Deck& deck);
    void add_steps(const scene::Slide& given, scene::Grain grain);

    std::shared_ptr<const scene::Scene> scene_;
    Sequence sequence_;
    u64 offered_ = 0;  ///< how many pages add() has been given
    course::SlideRunner runner_;
    Control& control_;
    std::vector<PlannedPage> entries_;
    std::optional<std::pair<std::size_t, course::FactSources>> last_;  ///< of the page that was made last
};

}  // namespace gridlens::figure
