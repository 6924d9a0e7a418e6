// Where the launches of a run come from: a scene's own sliders and code, or a captured program. Code that reads a run
// asks the source, and does not know which of the two it is. scene::LaunchList has the questions that need no run.
#pragma once

#include "app/run/tools.h"
#include "gpu/findings/verdict.h"
#include "gpu/model/host_program.h"

namespace gridlens::run {

struct Outcome;

/// What an outcome knows of any of its source's launches, shown or not.
struct LaunchInfo {
    LaunchShape shape;
    bool cut_short = false;  ///< some of its threads never ran
    bool can_show = true;    ///< false where the memory that it started from is lost
};

/// A job, with what its launches did.
struct RanJob {
    const Job& job;
    std::vector<LaunchSummary> summaries;
    std::size_t first_number = 0;  ///< the source's number for the job's launch 0
};

struct ReleaseCode {
    std::string ptx;
    std::string lacking_because;  ///< a sentence, if there is no PTX
};

/// One thread at a time may call plan(). Any thread may call the rest meanwhile, with an outcome of this source.
class LaunchSource {
public:
    explicit LaunchSource(const Tools& tools) : tools_(tools) {}
    virtual ~LaunchSource() = default;

    const Tools& tools() const { return tools_; }

    /// Fills in the listing and the plan of an outcome that has its scene and its setup. Throws an Error that says why
    /// the setup gives no job.
    virtual void plan(Outcome& outcome, Control& control) = 0;
    /// Why no GPU can run the jobs; empty if one can.
    virtual std::string needs_simulator_because() const = 0;
    /// The verdict on a record of the outcome's job. Launches are numbered as the source's are.
    virtual findings::Verdict verdict(const Outcome& outcome, const Record& record) const = 0;
    virtual LaunchInfo launch(const Outcome& outcome, std::size_t number) const = 0;
    /// The job that has a launch which can be shown. A captured launch other than the shown one runs for this.
    virtual RanJob job_with(const Outcome& outcome, std::size_t number, Control& control) const = 0;

    /// The host's calls around the launches. Throws BadInput where stated calls do not fit the launches.
    virtual model::host::Program host_calls(const Outcome& outcome, Control& control) const = 0;
    /// Whether host_calls() can differ between two outcomes.
    virtual bool host_calls_follow_setup() const = 0;

    /// The shown kernel as a release build has it. Throws Unsupported where the compiler is missing.
    virtual ReleaseCode release_code(const Outcome& outcome, Control& control) const = 0;
    /// Why the launches cannot be timed over a range of sizes; empty if they can.
    virtual std::string not_timed_because() const = 0;

    /// The scene's code as the outcome's line numbers count it; none if they are another file's.
    virtual std::optional<std::string_view> code_as_run(const Outcome& outcome) const = 0;
    /// The lines of that code which the kernels were compiled without, such as the other side of a switch.
    virtual std::vector<u32> switched_off_lines(const Outcome& outcome) const = 0;

private:
    const Tools& tools_;
};

/// A source keeps what it has compiled, so it serves only the scene that it is made for.
std::shared_ptr<LaunchSource> source_of(const scene::Scene& scene, const Tools& tools);

/// What source_of() gives for a scene that writes its launches out.
std::shared_ptr<LaunchSource> written_source(const Tools& tools);

}  // namespace gridlens::run
