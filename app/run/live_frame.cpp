#include "app/run/live_frame.h"

#include <atomic>
#include <mutex>

namespace gridlens::run {
namespace {

bool is_noticeable(const Task* task) { return task != nullptr && task->age() > std::chrono::milliseconds(150); }

}  // namespace

RunService::RunService(std::function<std::unique_ptr<Runner>()> start, std::function<void()> stop,
                       std::function<void()> wake)
    : stop_(std::move(stop)), wake_(std::move(wake)), queue_(wake_, TaskQueue::Affinity::OneThread) {
    queue_.post([this, start = std::move(start)] { runner_ = start(); });
}

RunService::~RunService() {
    queue_.post([this] {
        runner_.reset();
        if (stop_) stop_();
    });
}

/// What the run's thread has said of one run so far.
struct LiveFrame::RunProgress {
    std::atomic<bool> planned = false;
    std::mutex mutex;
    OutcomePtr partial;  ///< guarded by `mutex`
};

LiveFrame::LiveFrame(RunService& service)
    : service_(service),
      time_queue_(service.wake_),
      trace_queue_(service.wake_),
      search_queue_(service.wake_),
      check_queue_(service.wake_) {}

void LiveFrame::forget() {
    stop_moving();
    run_.want_nothing();
    simulation_.want_nothing();
    checked_.want_nothing();
    ran_ = outcome_ = nullptr;
    tried_.reset();
    frame_ = unfinished_ = {};
    wanted_ = stopped_ = RunKey();
    error_.clear();
}

void LiveFrame::start_run(const std::shared_ptr<const scene::Scene>& scene, const scene::Setup& setup) {
    if (scene == tried_ && setup != wanted_.second) follow_run(scene, setup, {});
}

void LiveFrame::follow(const std::shared_ptr<const scene::Scene>& scene, scene::State& state,
                       const std::optional<scene::Selection>& pointed) {
    follow_run(scene, state.setup);
    follow_checks();
    follow_unfinished(scene, state);
    if (!error_.empty()) stop_moving();
    if (moving() && run_.has({scene, state.setup})) {
        follow_move(state);
        follow_run(scene, state.setup);  // the move may have led into another launch
    }
    if (!outcome_) return;
    // The selected thread is traced while this thread waits for GL.
    if (const auto selected = pointed.value_or(state.selection).thread; selected && outcome_ != frame_.outcome) {
        if (const auto rank = focused_thread(bare_frame(outcome_, {.selection = {selected}}))) want_trace(*rank, {});
    }
    // Only here is the GL context that will draw it current.
    if (std::string flaw = service_.runner_->engine().flaw_in(outcome_->record); !flaw.empty()) {
        forget();
        notice_ = std::move(flaw);
        return follow_run(scene, state.setup);
    }
    // A time belongs to one run: with another's record it would show what never happened.
    if (state.cursor.time && (outcome_->setup != state.setup || outcome_->scene != scene)) return;

    scene::State shown = state;
    if (pointed) shown.selection = *pointed;
    if (std::optional<Frame> frame = build_frame(outcome_, shown, *this)) frame_ = std::move(*frame);
}

void LiveFrame::follow_run(const std::shared_ptr<const scene::Scene>& scene, const scene::Setup& setup,
                           Clock::duration patience) {
    if (held_ && scene != tried_) return run_.want_nothing();
    if (const RunKey key = {scene, setup}; key != wanted_) {
        wanted_ = key;
        progress_ = std::make_shared<RunProgress>();
        if (std::exchange(stopped_, {}).first) error_.clear();
    }
    if (wanted_ == stopped_) return;
    const auto work = [&service = service_, progress = progress_, scene, setup](Control& task_control) {
        RunControl control(task_control);
        control.on_planned = [&] { progress->planned = true; };
        control.on_partial = [&](OutcomePtr partial) {
            {
                const std::scoped_lock lock(progress->mutex);
                progress->partial.swap(partial);
            }
            if (service.wake_) service.wake_();
        };
        return service.runner_->run_for_picture(scene, setup, control);
    };
    run_.want(wanted_, service_.queue_, work, patience);
    // On software GL, one more frame of the old picture would take about this long, and take the cores from the run.
    constexpr std::chrono::milliseconds worth_waiting(35);
    const Task* task = run_.task();
    // A run starts on one core, so at first its progress makes it look about twice as long as it is.
    const bool ends_soon = task != nullptr && task->age() < 2 * worth_waiting * task->progress();
    if (ends_soon && task->wait(worth_waiting - task->age())) run_.want(wanted_, service_.queue_, work);
    const auto* answer = run_.answer();
    if (answer == nullptr || answer->key.first != scene) return;
    tried_ = scene;
    error_ = answer->error;
    if (answer->value && answer->value != ran_) show(ran_ = answer->value);
}

void LiveFrame::follow_checks() {
    // A newer run needs the cores, and will be checked in its turn.
    if (!outcome_ || !outcome_->verdict.checking || run_.task() != nullptr) {
        simulation_.want_nothing();
        return checked_.want_nothing();
    }
    const auto simulate = [outcome = outcome_](Control& control) {
        // While a slider moves, each check is cancelled before it takes cores and memory from the next run.
        sleep_for(std::chrono::milliseconds(60), control);
        return std::make_shared<Simulation>(simulation_of(outcome->job(), control));
    };
    simulation_.want(outcome_, check_queue_, simulate, Clock::duration::zero());
    if (!simulation_.has(outcome_)) return;
    const auto* simulated = simulation_.answer();
    const auto simulation =
        simulated->value ? simulated->value : std::make_shared<Simulation>(Simulation{.failure = simulated->error});
    // Only the run's own thread and this one can read a GPU's cells.
    checked_.want(outcome_, service_.queue_, [outcome = outcome_, simulation](Control& control) {
        return checked(*outcome, *simulation, control);
    });
    if (!checked_.has(outcome_)) return;
    const auto* answer = checked_.answer();
    Control unused;
    show(answer->value ? answer->value : checked(*outcome_, {.failure = answer->error}, unused));
}

void LiveFrame::show(OutcomePtr outcome) {
    // The check of an older picture would take the cores, and hold that picture's GL buffers.
    simulation_.want_nothing();
    outcome_ = std::move(outcome);
    timeline_ = std::make_shared<Timeline>(outcome_);
    tracer_ = std::make_shared<sim::Replay>(outcome_->job(), outcome_->summary());
    searcher_ = std::make_shared<sim::Replay>(outcome_->job(), outcome_->summary());
}

void LiveFrame::follow_unfinished(const std::shared_ptr<const scene::Scene>& scene, const scene::State& state) {
    unfinished_ = {};
    if (!progress_) return;
    const std::scoped_lock lock(progress_->mutex);
    if (run_.task() == nullptr) progress_->partial = nullptr;
    const OutcomePtr& outcome = progress_->partial;
    if (!outcome || outcome->scene != scene || outcome->setup != state.setup) return;
    scene::State bare = state;
    bare.selection = {};
    bare.cursor.time.reset();
    unfinished_ = bare_frame(outcome, bare);
}

bool LiveFrame::stop_run() {
    // Esc has other uses, so a compile of the usual length is left alone.
    const Task* const task = run_.task();
    if (!is_noticeable(task) || (task->progress() == 0 && !running() && task->age() < std::chrono::seconds(5)))
        return false;
    run_.want_nothing();
    stop_moving();
    stopped_ = wanted_;
    tried_ = wanted_.first;
    unfinished_ = {};
    error_ = "The run was stopped before it had finished. Change a slider or the code to run it again.";
    return true;
}

void LiveFrame::follow_move(scene::State& state) {
    const std::pair key(outcome_, state.cursor);
    move_.want(key, time_queue_,
               [timeline = timeline_, cursor = state.cursor, move = moves_.front()](Control& control) {
                   return std::make_shared<Position>(timeline->moved(cursor, move, control));
               });
    if (!move_.has(key)) return;
    if (const auto& position = move_.answer()->value) {
        state.setup.launch = position->launch;
        state.cursor = position->cursor;
    }
    notice_ = move_.answer()->error;
    moves_.pop_front();
    move_.want_nothing();
    if (moving() && service_.wake_) service_.wake_();
}

void LiveFrame::stop_moving() {
    moves_.clear();
    move_.want_nothing();
}

std::shared_ptr<const Stop> LiveFrame::stop_at(std::optional<scene::Cursor> cursor) {
    if (!cursor) {
        stop_.want_nothing();
        return nullptr;
    }
    stop_.want({outcome_, *cursor}, time_queue_, [timeline = timeline_, cursor](Control& control) {
        return std::make_shared<Stop>(timeline->stop_at(*cursor, control));
    });
    const auto* answer = stop_.answer();
    if (answer == nullptr || answer->key.first != outcome_) return nullptr;
    if (!answer->value) error_ = answer->error;
    return answer->value;
}

void LiveFrame::want_trace(u64 thread, Clock::duration patience) {
    const auto work = [outcome = outcome_, replay = tracer_, thread](Control& control) {
        return std::make_shared<TracedThread>(trace_thread(*outcome, *replay, {thread}, control));
    };
    trace_.want({outcome_, thread}, trace_queue_, work, patience);
}

FrameParts::Trace LiveFrame::trace_of(std::optional<u64> thread) {
    if (!thread) {
        trace_.want_nothing();
        return {};
    }
    want_trace(*thread, usual_patience);
    return trace_.has({outcome_, *thread}) ? Trace{trace_.answer()->value, trace_.answer()->error} : Trace{};
}

FrameParts::Trace LiveFrame::trace_so_far(std::optional<TraceRequest> request) {
    if (!request) {
        so_far_.want_nothing();
        return {};
    }
    so_far_.want({outcome_, *request}, trace_queue_, [outcome = outcome_, replay = tracer_, request](Control& control) {
        return std::make_shared<TracedThread>(trace_thread(*outcome, *replay, *request, control));
    });
    const auto* answer = so_far_.answer();
    if (answer == nullptr || answer->key.first != outcome_ || answer->key.second.thread != request->thread) return {};
    return {answer->value, answer->error};
}

std::shared_ptr<const ElementThreads> LiveFrame::threads_of(std::optional<Element> element) {
    if (!element) {
        search_.want_nothing();
        return nullptr;
    }
    search_.want({outcome_, *element}, search_queue_, [replay = searcher_, element](Control& control) {
        return std::make_shared<ElementThreads>(replay->threads_of(element->buffer, element->index, control));
    });
    return search_.has({outcome_, *element}) ? search_.answer()->value : nullptr;
}

bool LiveFrame::stale() const { return !error_.empty() || is_noticeable(run_.task()); }

bool LiveFrame::running() const { return run_.task() != nullptr && progress_->planned; }

bool LiveFrame::shows_state() const {
    return !held_ && !moving() && run_.task() == nullptr && stop_.task() == nullptr && trace_.task() == nullptr &&
           so_far_.task() == nullptr && search_.task() == nullptr;
}

bool LiveFrame::settled() const { return shows_state() && simulation_.task() == nullptr && checked_.task() == nullptr; }

std::optional<float> LiveFrame::progress() const {
    for (const Task* task : {run_.task(), move_.task(), stop_.task()}) {
        if (is_noticeable(task)) return task->progress();
    }
    return std::nullopt;
}

}  // namespace gridlens::run
