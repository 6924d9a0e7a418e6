// A state on the stage, with the frame and the diagram that follow it, and the cameras through which it is seen.
#pragma once

#include "app/picture/stage.h"
#include "app/run/live_frame.h"
#include "app/views/live_diagram.h"

namespace gridlens::explore {

enum class PaneKind : u8 { Threads, Memory };
inline constexpr std::array both_panes = {PaneKind::Threads, PaneKind::Memory};

class LiveView {
public:
    /// `wake` is called, on any thread, when a diagram is ready.
    LiveView(run::RunService& service, std::function<void()> wake) : live(service), diagram(std::move(wake)) {}

    const run::Frame& frame() const { return live.frame(); }
    /// Null before the scene's first good run.
    const run::Outcome* outcome() const { return frame().outcome.get(); }
    bool settled() const { return live.settled() && diagram.settled(); }
    /// Null for the mapping, and until the hardware view has been worked out.
    std::shared_ptr<const views::Diagram> shown_diagram() const;
    /// The hardware view's controls; none for the mapping.
    std::vector<views::ViewControl> controls() const;
    /// Whether a view of the data has been waiting for a replay for long enough to notice.
    bool follows_values() const;
    /// The frame, with the line that the hardware view is about marked.
    run::Frame code_frame() const;

    /// Lays the frame out as `stage`. Pointing at a cell folds nothing anew, and while `dragging`, panes keep their
    /// sides.
    void lay_out(const scene::State& state, picture::Rect area, const picture::Style& style,
                 picture::StageOptions options, bool dragging);
    /// Zooms the pane about a point. A folded sheet opens out there; it folds again once it is zoomed all the way out.
    void zoom(scene::State& state, PaneKind kind, double factor, picture::Point anchor);
    /// Null if the stage has no such pane, or the pane has no sheet.
    const picture::Pane* pane(PaneKind kind) const;
    /// Sets the pane's camera to what the lens sees.
    void look_through(scene::State& state, PaneKind kind, const picture::Lens& lens);
    /// Brings the selection into view once its frame is ready. `closely` also zooms in until cells have labels.
    void reveal(bool closely = false) { reveal_ = true, reveal_closely_ |= closely; }
    /// Carries out reveal(), and keeps a warp that is being stepped in view.
    void follow_focus(scene::State& state, const picture::Style& style);
    /// Moves `shown` a little towards `stage`, and gives whether it has arrived.
    bool glide(const picture::Style& style, float seconds);

    run::LiveFrame live;
    views::LiveDiagram diagram;
    picture::Stage stage;  ///< as its cameras say, from the last frame
    picture::Stage shown;  ///< as it was drawn, on its way there
    std::optional<scene::Selection> pointed;
    bool stepped = false;  ///< the time was last changed by a step, and not by showing a pin

private:
    /// Lays `stage` out with this folded pane unfolded, and gives the id that one of its cells then has.
    u64 open_out(const scene::State& state, PaneKind kind, u64 id);
    void bring_into_view(scene::State& state, PaneKind kind, u64 id, double least_scale);

    /// Lays out a frame as `stage` was laid out.
    std::function<picture::Stage(const run::Frame&)> lay_out_;
    picture::Focus focus_;  ///< of the selection, whatever is pointed at
    bool reveal_ = false, reveal_closely_ = false;
    std::optional<Tick> followed_;  ///< the last tick that was brought into view
};

}  // namespace gridlens::explore
