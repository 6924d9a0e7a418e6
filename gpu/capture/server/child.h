// The user's program while it runs: Gridlens's end of the channel, its output, and the watch on its time and
// its memory.
#pragma once

#include "gpu/capture/format/protocol.h"
#include "gpu/capture/server/run.h"
#include "gpu/platform/process.h"

namespace gridlens::capture {

/// The program has ended, or has run out of time. Any use of a Child may throw this, or Cancelled.
struct ProgramEnded {
    Process::End end;
    bool hung = false;
};

class Child {
public:
    /// `options` must outlive the child.
    Child(const compile::Executable& executable, const RunOptions& options, Control& control);
    ~Child();

    /// The control for work that is done for the program, which is also cancelled when the program's time is up.
    Control& control();
    bool is_out_of_time() const;
    /// The message for when is_out_of_time(). `place` is such as " on line 12", or empty.
    std::string timeout_text(std::string_view place) const;

    /// While a request is being served: whether the program can do nothing until it has the answer. Any thread may ask.
    bool only_waits() const;

    Request next_request();
    void answer(const Answer& answer) { direct(Directive::Kind::Return, {}, answer); }

    // The program's own memory. A bad address crashes it.
    void read(u64 address, std::span<std::byte> into);
    std::string read_text(HostBytes bytes);
    void write(u64 address, std::span<const std::byte> bytes);
    bool map(HostBytes bytes);
    void unmap(HostBytes bytes) { direct(Directive::Kind::Unmap, bytes); }

    /// The bytes on the pages that the program has used, in runs from `bytes.address`, which starts a page. There
    /// are none where the system does not tell.
    std::vector<HostBytes> used_pages(HostBytes bytes);

    /// Prints through the program's stdout or stderr, in order with what the program prints itself.
    void print(int descriptor, std::string_view text);

    /// Throws Unsupported if the program's own memory, with what Gridlens holds for it, is past the limit.
    void check_memory(u64 held_bytes = 0);

    /// The program's report of its crash. Call this after ProgramEnded.
    std::optional<Crash> crash() const;

    /// What the program has printed, if that is collected.
    std::pair<std::string, std::string> take_output();

private:
    class Timer;
    struct Collected {
        Descriptor from;
        std::string text;
        /// False if there was nothing.
        bool read_some();
    };

    void send(std::span<const std::byte> bytes);
    void receive(std::span<std::byte> into);
    void direct(Directive::Kind kind, HostBytes bytes, const Answer& answer = {});
    /// Lets the system copy between the two processes, which is several times as fast as the channel. False if it may
    /// not, or if the address is bad.
    template <class Copy>
    bool copied_directly(const Copy& copy, u64 address, std::span<const std::byte> bytes);
    void wait_for(short events);
    [[noreturn]] void stop_hung();

    Control& control_;
    u64 memory_limit_;
    bool is_confined_;
    int sender_ = 0;                ///< the process whose bytes were received last
    bool copies_directly_ = false;  ///< for the present request
    Descriptor channel_, crashes_, page_table_;
    std::array<Collected, 2> collected_;
    std::optional<Process> process_;
    std::unique_ptr<Timer> timer_;
};

}  // namespace gridlens::capture
