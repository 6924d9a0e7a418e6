// Keeps a frame up to date with a state that changes, without ever making the UI thread wait for long.
#pragma once

#include <deque>
#include <utility>

#include "app/run/frame.h"
#include "app/run/gpu_checks.h"
#include "app/run/runner.h"
#include "gpu/base/task.h"

namespace gridlens::run {

/// The one thread that runs scenes, since it owns the GPU.
class RunService {
public:
    /// `start` and `stop` are called on that thread: the first gives its Runner, the second comes after that is gone.
    RunService(std::function<std::unique_ptr<Runner>()> start, std::function<void()> stop, std::function<void()> wake);
    RunService(const RunService&) = delete;
    RunService& operator=(const RunService&) = delete;
    ~RunService();

private:
    friend class LiveFrame;
    std::function<void()> stop_, wake_;
    std::unique_ptr<Runner> runner_;
    TaskQueue queue_;
};

class LiveFrame : FrameParts {
public:
    explicit LiveFrame(RunService& service);

    /// Call this every frame. `state` is changed only to carry out moves. `pointed` stands in for the selection.
    void follow(const std::shared_ptr<const scene::Scene>& scene, scene::State& state,
                const std::optional<scene::Selection>& pointed);

    /// Starts the run that follow() will wait for, if only the setup has changed. It need not be called.
    void start_run(const std::shared_ptr<const scene::Scene>& scene, const scene::Setup& setup);

    /// Drops the picture, which otherwise stays until the next scene has run. Call this when other work is opened.
    void forget();
    /// The scene that the error is about has been mended.
    void drop_error() { error_.clear(); }
    /// While `held`, a changed scene is not run: more changes are on their way.
    void hold(bool held) { held_ = held; }

    /// Moves are carried out in turn, each when the run and the move before it are ready.
    void move(Move move) { moves_.push_back(move); }
    bool moving() const { return !moves_.empty(); }
    void stop_moving();

    /// The latest whole frame, which has no outcome before the scene's first good run.
    const Frame& frame() const { return frame_; }
    /// What is done so far of a long run, for its cells alone: it has no findings, time or selection. It has no outcome
    /// unless the state's own run is under way.
    const Frame& unfinished() const { return unfinished_; }
    /// Gives up a run that has taken long enough to notice, until the state changes. False if there is none.
    bool stop_run();
    /// Why the state cannot be shown. The frame is then an older one.
    const std::string& error() const { return error_; }
    /// Whether there is an error, or the frame has been waiting for a newer run for long enough to notice.
    bool stale() const;
    /// Whether the state's run has its code, and is under way.
    bool running() const;
    /// The scene that was last run, well or not; null if there is none.
    const std::shared_ptr<const scene::Scene>& tried() const { return tried_; }
    /// Why a move was not made; it is given once.
    std::string take_notice() { return std::exchange(notice_, {}); }

    /// Whether the frame is that of the state, detail included. Its verdict may still be `checking`.
    bool shows_state() const;
    /// Whether the frame is that of the state, and its verdict is final.
    bool settled() const;
    /// The progress of the work that the picture is waiting for, once that takes long enough to notice.
    std::optional<float> progress() const;

private:
    struct RunProgress;
    using OutcomePtr = std::shared_ptr<const Outcome>;
    using RunKey = std::pair<std::shared_ptr<const scene::Scene>, scene::Setup>;

    void follow_unfinished(const std::shared_ptr<const scene::Scene>& scene, const scene::State& state);
    void follow_run(const std::shared_ptr<const scene::Scene>& scene, const scene::Setup& setup,
                    Clock::duration patience = usual_patience);
    void want_trace(u64 thread, Clock::duration patience);
    void follow_checks();
    void show(OutcomePtr outcome);
    void follow_move(scene::State& state);

    std::shared_ptr<const Stop> stop_at(std::optional<scene::Cursor> cursor) override;
    Trace trace_of(std::optional<u64> thread) override;
    Trace trace_so_far(std::optional<TraceRequest> request) override;
    std::shared_ptr<const ElementThreads> threads_of(std::optional<Element> element) override;

    RunService& service_;
    OutcomePtr ran_, outcome_;  ///< as the latest run gave it; and as it is shown, perhaps with the simulator's checks
    // Each is used by one queue only.
    std::shared_ptr<Timeline> timeline_;
    std::shared_ptr<sim::Replay> tracer_, searcher_;

    Frame frame_, unfinished_;
    std::shared_ptr<RunProgress> progress_;  ///< of the run for `wanted_`
    RunKey wanted_, stopped_;
    std::shared_ptr<const scene::Scene> tried_;
    bool held_ = false;
    std::string error_, notice_;
    std::deque<Move> moves_;

    // The queues come first, so that the tasks are cancelled before the queues wait for them.
    TaskQueue time_queue_, trace_queue_, search_queue_, check_queue_;
    Latest<RunKey, Outcome> run_;
    Latest<OutcomePtr, Simulation> simulation_;
    Latest<OutcomePtr, Outcome> checked_;
    Latest<std::pair<OutcomePtr, scene::Cursor>, Position> move_;
    Latest<std::pair<OutcomePtr, scene::Cursor>, Stop> stop_;
    Latest<std::pair<OutcomePtr, u64>, TracedThread> trace_;
    Latest<std::pair<OutcomePtr, TraceRequest>, TracedThread> so_far_;
    Latest<std::pair<OutcomePtr, Element>, ElementThreads> search_;
};

}  // namespace gridlens::run
