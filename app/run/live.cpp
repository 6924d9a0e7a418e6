#include "app/run/live.h"

#include "app/run/onlooker.h"
#include "gpu/device/soundness.h"

namespace gridlens::run {
namespace {

bool is_noticeable(const Task* task) { return task != nullptr && task->age() > std::chrono::milliseconds(150); }

}  // namespace

RunService::RunService(std::function<std::unique_ptr<Runner>()> start, std::function<void()> stop,
                       std::function<void()> wake)
    : stop_(std::move(stop)), wake_(std::move(wake)), worker_(wake_) {
    worker_.post([this, start = std::move(start)] { runner_ = start(); });
}

RunService::~RunService() {
    worker_.post([this] {
        runner_.reset();
        if (stop_) stop_();
    });
}

Live::Live(RunService& service)
    : service_(service),
      time_worker_(service.wake_),
      trace_worker_(service.wake_),
      search_worker_(service.wake_),
      check_worker_(service.wake_) {}

void Live::forget() {
    stop_moving();
    run_.want_nothing();
    simulation_.want_nothing();
    checked_.want_nothing();
    ran_ = outcome_ = nullptr;
    tried_.reset();
    frame_ = unfinished_ = {};
    wanted_ = stopped_ = {};
    error_.clear();
}

void Live::follow(const std::shared_ptr<const scene::Scene>& scene, scene::State& state,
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
    // Only here is the GL context that will draw it current.
    if (std::string flaw = device::flaw_in(outcome_->record); !flaw.empty()) {
        forget();
        notice_ = std::move(flaw);
        return follow_run(scene, state.setup);
    }
    // A time belongs to one run: with another's record it would show what never happened.
    if (state.cursor.time && (outcome_->setup != state.setup || outcome_->scene != scene)) return;

    scene::State shown = state;
    if (pointed) shown.selection = *pointed;
    Frame frame = bare_frame(outcome_, shown);
    if (!follow_time(frame)) return;
    follow_detail(frame);
    frame_ = std::move(frame);
}

void Live::follow_run(const std::shared_ptr<const scene::Scene>& scene, const scene::Setup& setup) {
    if (held_ && scene != tried_) return run_.want_nothing();
    if (const RunKey key = {scene, setup}; key != wanted_) {
        wanted_ = key;
        onlooker_ = std::make_shared<Onlooker>(service_.wake_);
        if (std::exchange(stopped_, {}).first) error_.clear();
    }
    if (wanted_ == stopped_) return;
    const auto work = [&service = service_, onlooker = onlooker_, scene, setup](Control& control) {
        return onlooker->watch([&] { return service.runner_->run_for_picture(scene, setup, control); });
    };
    run_.want(wanted_, service_.worker_, work);
    // On software GL, one more frame of the old picture would take about this long, and take the cores from the run.
    constexpr std::chrono::milliseconds worth_waiting(35);
    const Task* task = run_.task();
    // A run starts on one core, so at first its progress makes it look about twice as long as it is.
    const bool ends_soon = task != nullptr && task->age() < 2 * worth_waiting * task->progress();
    if (ends_soon && task->wait(worth_waiting - task->age())) run_.want(wanted_, service_.worker_, work);
    const auto* answer = run_.answer();
    if (answer == nullptr || answer->key.first != scene) return;
    tried_ = scene;
    error_ = answer->error;
    if (answer->value && answer->value != ran_) show(ran_ = answer->value);
}

void Live::follow_checks() {
    // A newer run needs the cores, and will be checked in its turn.
    if (!outcome_ || !outcome_->verdict.checking || run_.task() != nullptr) {
        simulation_.want_nothing();
        return checked_.want_nothing();
    }
    const auto simulate = [outcome = outcome_](Control& control) {
        // While a slider moves, each check is cancelled before it takes cores and memory from the next run.
        std::this_thread::sleep_for(std::chrono::milliseconds(60));
        control.throw_if_cancelled();
        return std::make_shared<Simulation>(simulation_of(outcome->job(), control));
    };
    simulation_.want(outcome_, check_worker_, simulate, Clock::duration::zero());
    if (!simulation_.has(outcome_)) return;
    const auto* simulated = simulation_.answer();
    const auto simulation =
        simulated->value ? simulated->value : std::make_shared<Simulation>(Simulation{.failure = simulated->error});
    // Only the run's own thread and this one can read a GPU's cells.
    checked_.want(outcome_, service_.worker_, [outcome = outcome_, simulation](Control& control) {
        return checked(*outcome, *simulation, control);
    });
    if (!checked_.has(outcome_)) return;
    const auto* answer = checked_.answer();
    Control unused;
    show(answer->value ? answer->value : checked(*outcome_, {.failure = answer->error}, unused));
}

void Live::show(OutcomePtr outcome) {
    outcome_ = std::move(outcome);
    timeline_ = std::make_shared<Timeline>(outcome_);
    tracer_ = std::make_shared<sim::Replay>(outcome_->job(), outcome_->summary());
    searcher_ = std::make_shared<sim::Replay>(outcome_->job(), outcome_->summary());
}

void Live::follow_unfinished(const std::shared_ptr<const scene::Scene>& scene, const scene::State& state) {
    const bool running = onlooker_ && run_.task() != nullptr && wanted_.first == scene;
    // The run drops its own just before it ends, and the old picture must not flash up in between.
    OutcomePtr outcome = running ? onlooker_->latest() : nullptr;
    if (running && !outcome) outcome = unfinished_.outcome;
    unfinished_ = {};
    if (!outcome || outcome->scene != scene || outcome->setup != state.setup) return;
    scene::State bare = state;
    bare.selection = {};
    bare.cursor.time.reset();
    unfinished_ = bare_frame(std::move(outcome), bare);
}

bool Live::stop_run() {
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

void Live::follow_move(scene::State& state) {
    const std::pair key(outcome_, state.cursor);
    move_.want(key, time_worker_,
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

void Live::stop_moving() {
    moves_.clear();
    move_.want_nothing();
}

bool Live::follow_time(Frame& frame) {
    if (!frame.cursor.time) {
        stop_.want_nothing();
        return true;
    }
    stop_.want({outcome_, frame.cursor}, time_worker_, [timeline = timeline_, cursor = frame.cursor](Control& control) {
        return std::make_shared<Stop>(timeline->stop_at(cursor, control));
    });
    const auto* answer = stop_.answer();
    if (answer == nullptr || answer->key.first != outcome_) return false;
    if (!answer->value) {
        error_ = answer->error;
        return false;
    }
    frame.cursor = answer->key.second;
    frame.stop = answer->value;
    return true;
}

void Live::follow_detail(Frame& frame) {
    if (const auto thread = focused_thread(frame)) {
        trace_.want({outcome_, *thread}, trace_worker_, [replay = tracer_, thread](Control& control) {
            return std::make_shared<ThreadTrace>(replay->trace(*thread, control));
        });
        if (trace_.has({outcome_, *thread})) {
            frame.trace = trace_.answer()->value;
            frame.detail_error = trace_.answer()->error;
        }
    } else {
        trace_.want_nothing();
    }

    const auto recorded = frame.selection.element ? recorded_threads(frame) : std::nullopt;
    if (recorded) frame.element_threads = std::make_shared<ElementThreads>(*recorded);
    if (recorded || !frame.selection.element) {
        search_.want_nothing();
        return;
    }
    const std::size_t buffer = *shown_buffer(*outcome_, frame.view);
    const i64 index = *frame.selection.element;
    search_.want({outcome_, buffer, index}, search_worker_, [replay = searcher_, buffer, index](Control& control) {
        return std::make_shared<ElementThreads>(replay->threads_of(buffer, index, control));
    });
    if (search_.has({outcome_, buffer, index})) frame.element_threads = search_.answer()->value;
}

bool Live::stale() const { return !error_.empty() || is_noticeable(run_.task()); }

bool Live::running() const { return run_.task() != nullptr && onlooker_->compiled(); }

bool Live::shows_state() const {
    return !held_ && !moving() && run_.task() == nullptr && stop_.task() == nullptr && trace_.task() == nullptr &&
           search_.task() == nullptr;
}

bool Live::settled() const { return shows_state() && simulation_.task() == nullptr && checked_.task() == nullptr; }

std::optional<float> Live::progress() const {
    for (const Task* task : {run_.task(), move_.task(), stop_.task()}) {
        if (is_noticeable(task)) return task->progress();
    }
    return std::nullopt;
}

}  // namespace gridlens::run
