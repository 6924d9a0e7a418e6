// Progress on a pseudo-terminal, by a clock that the tests move.
#include "app/cli/progress.h"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <sstream>

#include "gpu/platform/process.h"
#include "tests/support/folders.h"

namespace gridlens::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

/// A pseudo-terminal of 8 rows and 60 columns, and what it shows.
class Screen {
public:
    Screen() : master_(::posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC)) {
        EXPECT_TRUE(::grantpt(master_.number()) == 0 && ::unlockpt(master_.number()) == 0);
        slave_ = Descriptor(::open(path().c_str(), O_RDWR | O_NOCTTY | O_CLOEXEC));
        const winsize size = {height, width, 0, 0};
        ::ioctl(descriptor(), TIOCSWINSZ, &size);
        ::setenv("TERM", "xterm", 1);
    }

    std::string path() const { return ::ptsname(master_.number()); }
    int descriptor() const { return slave_.number(); }
    void write(std::string_view text) const { ASSERT_EQ(::write(descriptor(), text.data(), text.size()), text.size()); }

    /// Every row since the start, after all that has been written so far.
    std::string text() {
        // Bytes cross a pseudo-terminal in order, but not at once.
        write("\a");
        for (char next = read(); next != '\a'; next = read()) obey(next);
        std::string all;
        for (const std::string& row : rows_) all += row + '\n';
        return all.substr(0, all.find_last_not_of('\n') + 1);
    }

private:
    static constexpr unsigned short height = 8, width = 60;

    char read() const {
        char next = '\a';
        EXPECT_EQ(::read(master_.number(), &next, 1), 1);
        return next;
    }

    std::string& row() { return rows_[rows_.size() - height + row_]; }
    void go_down() { row_ + 1 == height ? void(rows_.emplace_back()) : void(++row_); }

    void obey(char next) {
        if (next == '\x1b') return obey_command(read());
        if (next == '\n') return go_down();
        if (next == '\r') return void(column_ = 0);
        EXPECT_LT(column_, width - 1U) << row();
        row().resize(std::max(row().size(), column_ + 1), ' ');
        row()[column_++] = next;
    }

    void obey_command(char first) {
        const std::string command = first == '[' ? std::string{first, read()} : std::string{first};
        if (command == "7") return void(saved_ = {row_, column_});
        if (command == "8") return void(std::tie(row_, column_) = saved_);
        if (command == "D") return go_down();
        if (command == "M") return void(--row_);
        if (command == "[B") return void(row_ = std::min<std::size_t>(row_ + 1, height - 1));
        ASSERT_TRUE(command == "[K" || command == "[J") << command;
        row().resize(std::min(row().size(), column_));
        if (command == "[J") std::fill(rows_.end() - static_cast<int>(height - 1 - row_), rows_.end(), "");
    }

    Descriptor master_, slave_;
    std::vector<std::string> rows_{height};
    std::size_t row_ = 0, column_ = 0;
    std::pair<std::size_t, std::size_t> saved_;
};

class Progress : public testing::Test {
protected:
    std::string after(std::chrono::milliseconds time, float fraction) {
        now_ += time;
        control_.set_progress(fraction);
        display_.update();
        return screen_.text();
    }

    Screen screen_;
    cli::Terminal::Time now_;
    cli::Terminal terminal_ = {screen_.descriptor(), [this] { return now_; }, 0ms};
    Control control_;
    cli::ProgressDisplay display_{terminal_, control_};
};

TEST_F(Progress, ShowsTheTimeLeftWithoutTheTimeToCompile) {
    display_.begin({"Running add", "Try less."});
    EXPECT_EQ(after(900ms, 0), "");
    EXPECT_EQ(after(4100ms, 0), "\nRunning add: 5 s so far");
    EXPECT_EQ(after(1s, 0.125F), "\nRunning add: 6 s so far");
    EXPECT_EQ(after(4s, 0.25F), "\nRunning add: 25%, about 24 s left");
    // A launch that starts again on one core is measured again.
    EXPECT_EQ(after(1s, 0.0625F), "\nRunning add: 11 s so far");
    EXPECT_EQ(after(7s, 0.5F), "\nRunning add: 50%, about 8 s left");
    display_.end();
    EXPECT_EQ(after(5s, 0.75F), "");
}

TEST_F(Progress, SaysWithinSecondsThatALaunchWillTakeMinutes) {
    display_.begin({"Running product", "Most mistakes show at a small size too: choose a smaller one."});
    after(250ms, 0.001F);
    EXPECT_EQ(after(1s, 0.005F),
              "\nRunning product: 0%, about 4 min left\n"
              "This will take minutes. Most mistakes show at a small size\n"
              "too: choose a smaller one.");
}

TEST_F(Progress, LeavesALineThatTheProgramHasBegun) {
    // The line is in the screen's last row, so the progress must scroll.
    const std::string before = "1\n2\n3\n4\n5\n6\n7\n8\nMultiplying... ";
    screen_.write(before);
    display_.begin({"Running product", "Try less."});
    EXPECT_EQ(after(2s, 0.001F), before + "\nRunning product: 2 s so far");
    EXPECT_EQ(after(20s, 0.002F),
              before + "\nRunning product: 0%, about 5.5 h left\nThis will take minutes. Try less.");
    display_.end();
    screen_.write("done\nPASS\n");
    EXPECT_EQ(screen_.text(), before + "done\nPASS");
}

TEST_F(Progress, MakesWayForOtherText) {
    display_.begin({"Grading"});
    EXPECT_EQ(after(2s, 0), "\nGrading: 2 s so far");
    std::ostringstream out;
    display_.print(out, "pass\n");
    EXPECT_EQ(out.str(), "pass\n");
    EXPECT_EQ(screen_.text(), "");
    EXPECT_EQ(after(0s, 0), "\nGrading: 2 s so far");
    display_.end();
    display_.begin({"Running add", "", [] { return false; }});
    EXPECT_EQ(after(200s, 0.5F), "");
}

TEST_F(Progress, IsNotWrittenToAPipeOrADumbTerminal) {
    Pipe pipe;
    ::setenv("TERM", "dumb", 1);
    for (const int descriptor : {screen_.descriptor(), pipe.in.number()}) {
        const cli::Terminal other = {descriptor, terminal_.now, 0ms};
        cli::ProgressDisplay display(other, control_);
        display.begin({"Running add"});
        now_ += 1h;
        display.update();
        EXPECT_EQ(screen_.text(), "");
        ::setenv("TERM", "xterm", 1);
    }
    pollfd waiting = {pipe.out.number(), POLLIN, 0};
    EXPECT_EQ(::poll(&waiting, 1, 0), 0);
}

/// Runs a command that would take minutes, and presses Ctrl+C once it says so.
struct InterruptedCommand {
    std::string meanwhile, afterwards;  ///< what the screen shows
    std::ostringstream out, err;
    int status = 0;

    InterruptedCommand(Screen& screen, const std::vector<std::string>& arguments) {
        std::atomic<int> looks = 0;
        std::atomic<bool> ended = false;
        const cli::Desktop desktop = {
            .terminal = {screen.descriptor(), [&looks] { return cli::Terminal::Time(++looks * 1s); }, 5ms}};
        std::jthread user([&] {
            for (; !ended && (meanwhile = screen.text()).find(" left\nThis will") == std::string::npos;)
                std::this_thread::sleep_for(5ms);
            if (!ended) std::raise(SIGINT);
        });
        status = cli::run(arguments, desktop, out, err);
        ended = true;
        user.join();
        afterwards = screen.text();
    }
};

constexpr std::string_view slow_kernel = R"(
__global__ void slow(float* x, int n) {
    float sum = 0;
    for (int k = 0; k < n; ++k) sum = sum * 0.5f + k;
    x[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}
)";

TEST(LongCommands, ShowProgressForAScene) {
    const Scratch scratch;
    const std::string scene = scratch.write("slow.toml", "format = 1\ncode = '''" + std::string(slow_kernel) + R"('''
[sliders]
n = { value = 10000, min = 1, max = 100000 }
[buffers]
x = { shape = [8388608] }
[[launch]]
kernel = "slow"
grid = [262144]
block = [32]
args = ["x", "n"]
)");
    for (const std::vector<std::string>& command :
         {std::vector<std::string>{"inspect", scene, "--engine", "cpu"}, {"figure", scene, "-o", scene + ".png"}}) {
        Screen screen;
        const InterruptedCommand run(screen, command);
        EXPECT_THAT(run.meanwhile, testing::AllOf(HasSubstr("Running the kernels: "), HasSubstr("--set\nn=N")));
        EXPECT_EQ(run.afterwards, "");
        EXPECT_EQ(run.status, 130);
        EXPECT_EQ(run.err.str(), "gridlens: interrupted\n");
    }
}

TEST(LongCommands, ShowProgressBelowAProgramsOwnOutput) {
    const Scratch scratch;
    const std::string program = scratch.write("slow.cu", "#include <cstdio>\n" + std::string(slow_kernel) + R"(
int main(int, char** arguments) {
    FILE* screen = fopen(arguments[1], "w");
    float* x;
    cudaMalloc(&x, 4 << 23);
    fputs("One line\nSumming... ", screen);
    fflush(screen);
    slow<<<262144, 32>>>(x, 10000);
})");
    Screen screen;
    const InterruptedCommand run(screen, {"capture", program, "--engine", "cpu", "--", screen.path()});
    EXPECT_THAT(run.meanwhile,
                testing::AllOf(testing::StartsWith("One line\nSumming... \nRunning slow: "), HasSubstr("--timeout")));
    EXPECT_EQ(run.afterwards, "One line\nSumming... ");
    EXPECT_THAT(run.err.str(), HasSubstr("The program was stopped in"));
}

}  // namespace
}  // namespace gridlens::test
