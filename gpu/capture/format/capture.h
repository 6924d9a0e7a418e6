// What one run of a whole program left: its runtime calls, its launches, and what was wrong with them.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "gpu/findings/verdict.h"

namespace gridlens::model::host {
struct Program;
}

namespace gridlens::capture {

struct TextFile {
    std::string name, text;
    bool operator==(const TextFile&) const = default;
};

/// A place in the user's files.
struct FileLine {
    u32 file = 0;
    u32 line = 0;  ///< 0 if it is not known
    bool operator==(const FileLine&) const = default;
};

enum class CallKind : u8 { Allocation, Free, Copy, Fill, Launch, Other };

/// A call that gave the GPU work or waited for it, or any call that failed.
struct Call {
    CallKind kind = CallKind::Other;
    std::string function;  ///< "cudaMemcpy"; a kernel's name for a launch
    std::string what;      ///< "4,096 bytes, host to d_a"; may be empty
    std::string error;     ///< "cudaErrorInvalidValue"; empty if it succeeded
    FileLine where;
    u32 stream = 0;
    u64 bytes = 0;
    u64 address = 0;          ///< of the allocation that it is about; 0 for none
    bool looks_back = false;  ///< it takes what earlier launches left there: a copy to the host, or a free
    std::optional<std::size_t> launch;
    std::string library;  ///< "thrust::sort", if the user's line called that and the library made this call
    bool operator==(const Call&) const = default;
};

/// Device code as seen from one of the user's files: the only one whose lines its program knows.
struct CodeUnit {
    std::size_t code = 0;  ///< in Capture::code
    u32 file = 0;
    std::vector<u32> ptx_files;  ///< that file's number in each PTX text; 0 where it has none
    std::shared_ptr<const ptx::Program> program;
};

struct CapturedLaunch {
    std::size_t call = 0, unit = 0;
    std::string kernel;  ///< "add"
    std::string text;    ///< "add<<<4, 256>>>(a, b, c, 1000)"
    u32 first_line = 0;  ///< of the kernel
    LaunchShape shape;
    LaunchSummary summary;  ///< only its refusal, its threads and its lines
    /// This launch alone, with the memory that it started from. Null if that was not kept.
    std::shared_ptr<const Job> job;
    std::string device;  ///< the GPU that ran it, with only some of the checks; empty for the simulator
};

struct ProgramFinding {
    findings::Finding finding;  ///< its `launch` counts the program's, and its `buffer` those of that launch's job
    bool in_launch = true;      ///< false for a fault of the host code, whose `launch` means nothing
    std::optional<std::size_t> call;
    u32 file = 0;  ///< that its line is in
};

/// Opens a sentence on why a program is not judged.
inline constexpr std::string_view not_judged_label = "Not judged: ";

struct Ending {
    enum class Kind : u8 {
        Exited,
        Crashed,
        Hung,         ///< its own code ran past the time limit
        Interrupted,  ///< by the user, or at a limit on the whole run
        Refused,      ///< it needed something that Gridlens does not support, or passed a limit
    };
    Kind kind = Kind::Exited;
    int status = 0;       ///< as a shell gives it: 128 plus the signal that ended it
    std::string message;  ///< whole sentences; empty for Exited

    /// Whether a limit of Gridlens ended the program, which then has not been judged to its end.
    bool is_not_judged() const { return kind == Kind::Hung || kind == Kind::Refused; }
    /// The message for a place that shows it alone. That of a timeout then says that the program is not judged.
    std::string labelled_message() const;
    bool operator==(const Ending&) const = default;
};

struct Capture {
    std::vector<TextFile> files;  ///< the first is the first source
    /// For each module, its PTX; or that of several which are linked.
    std::vector<std::vector<std::string>> code;
    std::vector<CodeUnit> units;
    std::vector<Call> calls;
    u64 calls_left_out = 0;
    std::vector<CapturedLaunch> launches;
    std::vector<ProgramFinding> findings;  ///< in the order of the calls
    std::vector<findings::Note> notes;
    std::vector<std::string> checks;  ///< the names of the findings that were looked for
    std::string not_checked;
    std::string timed_for;  ///< the name of the GPU whose times the program read; empty if it timed nothing
    Ending ending;
    std::string output, errors;  ///< the start of its stdout and stderr, where they were collected
    std::shared_ptr<const model::host::Program> host;  ///< the calls as the host's timeline needs them; never null
    /// Present where the launches among `host`'s calls have no uses, which a reader must then measure. It has the
    /// number of each allocation among `host`'s arrays, by address.
    std::optional<std::map<u64, u32>> unmeasured_arrays;
};

/// A finding of a launch in the words of a new run of that launch, whose buffers may have other shapes. The fault is
/// known by its kind, its array and its number of elements. A stored cause is kept, since only the host code shows
/// some causes. Gives the stored finding if `replayed` lacks that fault.
findings::Finding reworded(const ProgramFinding& stored, std::span<const findings::Finding> replayed);

/// Whole sentences on which launches a GPU ran, and which checks they had. Such a run is not judged. Empty if the
/// simulator ran them all.
std::string gpu_launches_text(const Capture& capture);

/// Why some checks did not finish, with the ending's message; empty if they all did.
std::string not_judged_text(const Capture& capture);

/// Puts findings in the order of their calls.
void sort_by_call(std::vector<ProgramFinding>& findings);

/// "prog.cu:12"; empty where the line is not known.
std::string place_text(const Capture& capture, FileLine where);

/// " on line 12", or " on line 12 of util.cu" if the program has several files; empty where the line is not known.
std::string on_line_text(std::span<const TextFile> files, FileLine where);
inline std::string on_line_text(const Capture& capture, FileLine where) { return on_line_text(capture.files, where); }

/// The text of a line of the source, without its indent.
std::string line_text(std::span<const TextFile> files, FileLine where);
inline std::string line_text(const Capture& capture, FileLine where) { return line_text(capture.files, where); }

}  // namespace gridlens::capture
