#include "app/ui/work/pictures.h"

namespace gridlens::ui {

void Pictures::follow(bool held) {
    scene::Slide& slide = document_.slide();
    const bool other_work = std::exchange(identity_, document_.identity()) != document_.identity();
    const bool runs = !scene::awaits_proposal(*document_.scene());
    for (LiveView* view : {&main, &beside}) {
        if (other_work || !runs) view->live.forget();
        view->live.hold(held);
    }
    if (runs) main.live.follow(document_.scene(), slide.state, main.pointed);
    if (runs && slide.beside) {
        beside.live.follow(document_.scene(), *slide.beside, beside.pointed);
    } else {
        beside.live.forget();
    }
    for (LiveView* view : {&main, &beside}) view->diagram.follow(view->frame());
}

bool Pictures::stop_runs() {
    const bool stopped = main.live.stop_run();
    return beside.live.stop_run() || stopped;
}

void Pictures::allow_timing() {
    for (LiveView* view : {&main, &beside}) view->diagram.allow_timing(document_.scene());
    wake_window();
}

void Pictures::measure_speed() {
    // The view may still be that of other code, which is not what the user would be agreeing to.
    const auto offers = [&](const LiveView& view) {
        const views::ShownDiagram* shown = view.diagram.shown();
        return shown != nullptr && shown->diagram->offers_timing() && shown->frame.outcome->scene == document_.scene();
    };
    if (!offers(main) && !offers(beside))
        throw BadInput("There is nothing to measure. Only the view \"Time against size\" measures code.");
    allow_timing();
}

}  // namespace gridlens::ui
