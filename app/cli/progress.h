// Shows on a terminal how far long work has come, and how long the rest will take.
#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>

#include "app/cli/cli.h"
#include "gpu/base/control.h"

namespace gridlens::cli {

/// Works out the time left from the fractions that some work reports. A fraction that falls begins a new pass.
class TimeEstimate {
public:
    void add(Terminal::Time time, float fraction);
    /// None until the fraction has risen for long enough.
    std::optional<std::chrono::seconds> time_left() const;

private:
    struct Sample {
        Terminal::Time time;
        float fraction = 0;
    };

    Sample first_, latest_;  ///< of the pass; the time before its first rise was spent on other things
};

/// What the user is told about some work.
struct WorkTitle {
    std::string subject;  ///< "Running add"
    std::string advice;   ///< what to do if the work will take minutes; may be empty
    /// Whether nothing else can write to the terminal before the work ends. It is asked only of long work.
    std::function<bool()> is_alone = [] { return true; };
};

/// Draws in the rows below the cursor, and puts the cursor back. So a line that a program has only begun stays as it
/// is, and nothing is left when the work ends. Nothing is drawn for quick work, or unless the descriptor is a terminal.
class ProgressDisplay {
public:
    /// `terminal` and `control` must outlive the display.
    ProgressDisplay(const Terminal& terminal, Control& control);
    ~ProgressDisplay() { end(); }

    bool is_on_terminal() const { return on_terminal_; }

    // Any thread may call the functions below.
    void begin(WorkTitle title);
    /// Erases what was drawn.
    void end();
    /// Prints text while the work goes on, without mixing the two.
    void print(std::ostream& to, const std::string& text);
    /// Draws what is due. A thread of the display's own calls this at each Terminal::interval, unless that is zero.
    void update();

private:
    std::vector<std::string> rows_at(Terminal::Time now, std::size_t columns);
    void draw(const std::vector<std::string>& rows);

    const Terminal& terminal_;
    Control& control_;
    bool on_terminal_;
    std::mutex mutex_;
    std::optional<WorkTitle> title_;
    Terminal::Time began_;
    TimeEstimate estimate_;
    bool advises_ = false;
    std::vector<std::string> drawn_;
    std::jthread updater_;
};

}  // namespace gridlens::cli
