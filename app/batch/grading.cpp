#include "app/batch/grading.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <csignal>
#include <future>
#include <mutex>

#include "gpu/base/lookalikes.h"
#include "gpu/base/task_pool.h"
#include "gpu/base/text.h"
#include "gpu/capture/server/run.h"
#include "gpu/compile/nvcc.h"
#include "gpu/platform/files.h"
#include "gpu/platform/text_encoding.h"

namespace gridlens::batch {
namespace {

namespace fs = std::filesystem;
using capture::Ending;

constexpr std::string_view unconfined_advice =
    "--unconfined runs submissions with all of your rights: use it only in a container, a virtual machine or a spare "
    "account.";

// A confined submission gets only its own files, and those that the rubric hands to every submission.

/// The path without links; empty if there is no such file.
fs::path real_path(const fs::path& path) {
    std::error_code missing;
    return fs::canonical(path, missing);
}

fs::path real_parent(const fs::path& submission) { return real_path(fs::absolute(submission).parent_path()); }

/// Where the submission's own files are. A link has none if it leads to another submission, or to what lies directly in
/// a folder above the submissions, where graders keep their solutions.
fs::path own_place(const fs::path& submission) {
    const fs::path place = real_path(submission), parent = real_parent(submission);
    const bool among_others = is_within(place, parent) || is_within(parent, place.parent_path());
    return among_others && fs::is_symlink(submission) ? fs::path() : place;
}

/// The path in "/data/in.txt", in "--input=/data/in.txt" and in "INPUT=\"/data/in.txt\""; else empty.
fs::path absolute_path_in(std::string_view word) {
    if (!word.starts_with('/')) word.remove_prefix(word.find('=') + 1);
    if (word.size() > 2 && word.starts_with('"') && word.ends_with('"')) word = word.substr(1, word.size() - 2);
    return word.starts_with('/') ? word : "";
}

/// Copies a file or a folder of data, but for the secrets inside a folder.
void copy_without_secrets(const fs::path& from, const fs::path& to, const FileAccess& access) {
    if (!fs::is_directory(from)) {
        fs::copy(from, to);
        return;
    }
    fs::create_directory(to);
    for (const fs::directory_entry& entry : fs::directory_iterator(from)) {
        if (std::ranges::count(access.secrets, real_path(entry.path())) == 0)
            copy_without_secrets(entry.path(), to / entry.path().filename(), access);
    }
}

/// The real paths of the submissions and of the rubric's secrets.
std::vector<fs::path> secrets_among(std::span<const fs::path> submissions, const Rubric& rubric) {
    std::vector<fs::path> secrets;
    std::ranges::transform(submissions, std::back_inserter(secrets), own_place);
    std::ranges::transform(rubric.secrets, std::back_inserter(secrets), real_path);
    std::erase(secrets, fs::path());
    return secrets;
}

/// What the submission's compiler may read.
FileAccess build_access(const fs::path& submission, const Rubric& rubric, std::vector<fs::path> secrets) {
    FileAccess access = {{own_place(submission)}, {real_parent(submission)}, std::move(secrets)};
    for (const std::string& name : rubric.build.include_folders) {
        // A folder with a secret in it is the grader's own, and may hold the solution too.
        const fs::path folder = real_path(name);
        (access.holds_secret(folder) ? access.header_folders : access.open).push_back(folder);
    }
    return access;
}

/// The submission may write in `folder`. It may read that, the rubric's data, and what the rubric's arguments and
/// defines name by an absolute path, except for a folder that holds a secret.
Confinement run_confinement(const fs::path& folder, const Rubric& rubric, const FileAccess& access) {
    std::vector<fs::path> readable = rubric.data;
    for (const auto* words : {&rubric.arguments, &rubric.build.defines}) {
        for (const std::string& word : *words) readable.push_back(real_path(absolute_path_in(word)));
    }
    std::erase_if(readable, [&](const fs::path& path) {
        return access.holds_secret(path) || !(fs::is_regular_file(path) || fs::is_directory(path));
    });
    return {std::move(readable), folder};
}

/// An archive gets a row, so that nobody drops out of the table unnoticed.
bool is_archive(const fs::path& path) {
    constexpr std::array extensions = {".zip", ".tar", ".gz", ".tgz", ".rar", ".7z"};
    return std::ranges::count(extensions, extension_of(path)) != 0;
}

compile::Project submitted_project(const fs::path& submission, const Rubric& rubric,
                                   const std::optional<FileAccess>& access) {
    if (is_archive(submission)) throw BadInput("It is an archive: unpack its sources into a folder.");
    const bool is_folder = fs::is_directory(submission);
    const fs::path base = is_folder ? submission : submission.parent_path();
    const std::vector<fs::path> sources = is_folder ? native::sources_in(submission) : std::vector{submission};
    for (const fs::path& source : sources) {
        if (access && fs::exists(source) && !access->allows(source))
            throw BadInput(fmt::format("{} leads to a file that is not part of this submission.",
                                       source.lexically_relative(base).string()));
    }
    compile::Project project = native::project_of(sources, rubric.build, base);
    if (is_folder)
        project.include_folders.insert(project.include_folders.begin(), {submission, submission / "include"});
    project.access = access;
    return project;
}

capture::Capture run_submission(const compile::Executable& executable, const Rubric& rubric, Control& control) {
    // A folder of its own, so that no submission finds what another wrote.
    capture::RunOptions options = {.arguments = rubric.arguments,
                                   .folder = executable.path().parent_path() / "work",
                                   .input = rubric.input,
                                   .host_time = rubric.time_limit,
                                   .total_time = rubric.time_limit,
                                   .one_thread = true,
                                   .memory_limit = rubric.memory_limit,
                                   .loop_budget = rubric.loop_budget,
                                   .kept_bytes = 0};
    const std::optional<FileAccess>& access = executable.project().access;
    fs::create_directory(options.folder);
    for (const fs::path& file : rubric.data)
        copy_without_secrets(file, options.folder / file.filename(), access.value_or(FileAccess()));
    if (access) options.confinement = run_confinement(options.folder, rubric, *access);
    capture::Capture capture = capture::run_program(executable, options, control);
    control.throw_if_cancelled();
    return capture;
}

/// Whether the run was ended by Gridlens, or by a computer that had run out of memory.
bool ran_out_of_resources(const Ending& ending) {
    return ending.is_not_judged() || (ending.kind == Ending::Kind::Crashed && ending.status == 128 + SIGKILL);
}

void leave_unjudged(Grade& grade, std::string reason) {
    grade.result = Grade::Result::Unsupported;
    grade.reason = std::move(reason);
}

void judge(const capture::Capture& capture, const Rubric& rubric, Grade& grade) {
    const Ending& ending = capture.ending;
    grade.launches = capture.launches.size();
    grade.not_checked = capture.not_checked;
    if (ending.kind == Ending::Kind::Exited || ending.kind == Ending::Kind::Crashed) grade.exit_status = ending.status;
    std::vector<std::string> reasons;
    if (ending.kind != Ending::Kind::Exited && !ran_out_of_resources(ending)) reasons.push_back(ending.message);
    for (const capture::ProgramFinding& found : capture.findings) {
        const std::string kind(findings::name_of(found.finding.kind));
        if (std::ranges::find(grade.kinds, kind) != grade.kinds.end()) continue;
        grade.kinds.push_back(kind);
        if (std::ranges::find(rubric.allowed, kind) == rubric.allowed.end()) reasons.push_back(found.finding.message);
    }
    // What such a run did not come to do is not held against it. A finding before that is.
    if (ran_out_of_resources(ending) && reasons.empty())
        return leave_unjudged(grade, fmt::format("{}{}", capture::not_judged_label, ending.message));
    if (capture.launches.empty()) reasons.emplace_back("It launches no kernel.");
    if (ending.status != 0) reasons.push_back(fmt::format("It exits with status {}.", ending.status));
    if (rubric.expected) {
        auto difference = first_difference(plain_characters(decode_text(capture.output)),
                                           plain_characters(*rubric.expected), rubric.tolerance);
        if (capture.output.size() >= capture::most_collected_bytes)
            difference = fmt::format("It prints {} or more, which is Gridlens's limit.",
                                     byte_size(capture::most_collected_bytes));
        grade.output_matches = !difference;
        if (difference) reasons.push_back(*difference);
    }
    grade.result = reasons.empty() ? Grade::Result::Pass : Grade::Result::Fail;
    if (!reasons.empty()) grade.reason = reasons[0];
}

/// The first error among a compiler's messages, where warnings may come before it.
std::string first_error(std::string_view messages) {
    for (const std::string& line : split(messages, '\n')) {
        if (lowered(line).find("error") != std::string::npos || line.find("undefined reference") != std::string::npos ||
            line.find("multiple definition") != std::string::npos)
            return line;
    }
    return std::string(messages.substr(0, messages.find('\n')));
}

/// Whether a program that does nothing can be built and run confined. An unusual toolchain may need other files.
bool toolchain_works_confined(Control& control) {
    try {
        const auto nothing =
            capture::build_program({.sources = {{"nothing.cu", "int main() {}"}}, .access = FileAccess()}, control);
        return run_submission(*nothing, {}, control).ending == Ending();
    } catch (const std::exception&) {
        return false;
    }
}

Grade grade_one(const fs::path& submission, const Rubric& rubric, const std::vector<fs::path>& secrets,
                Control& control) {
    Grade grade = {.name = decode_text(submission.filename().string()),
                   .not_checked = "Not checked: everything, since it did not run."};
    if (rubric.expected) grade.output_matches = false;
    try {
        const auto access = rubric.confined ? std::optional(build_access(submission, rubric, secrets)) : std::nullopt;
        const auto executable = capture::build_program(submitted_project(submission, rubric, access), control);
        grade.compiled = true;
        judge(run_submission(*executable, rubric, control), rubric, grade);
    } catch (const Cancelled&) {
        grade.reason = "The check was interrupted.";
    } catch (const Unsupported& error) {
        leave_unjudged(grade, error.what());
    } catch (const std::bad_alloc&) {
        leave_unjudged(grade, "This computer ran out of memory.");
    } catch (const std::exception& error) {
        grade.reason = first_error(error.what());
        if (rubric.confined && grade.reason.ends_with(": Permission denied"))
            grade.reason += ". A submission may include only its own files, the headers beside it, and those under -I.";
    }
    return grade;
}

std::string csv_cell(std::string text, bool is_name = false) {
    // A name with no letter but an exponent's, or with a digit and no extension, might be read as a number or a date.
    const bool numeric = is_name && text.find_first_of("0123456789") != std::string::npos &&
                         !native::may_be_program(text) &&
                         (std::isalpha(static_cast<unsigned char>(text[0])) == 0 || text.find_first_of("-/ ") <= 4);
    if (numeric || text.find_first_of("=+-@\t\r") == 0 || trimmed(text).find_first_of("=+-@") == 0) text.insert(0, "'");
    if (text.find_first_of("\",;\t\r\n") == std::string::npos) return text;
    for (std::size_t at = 0; (at = text.find('"', at)) != std::string::npos; at += 2) text.insert(at, "\"");
    return '"' + text + '"';
}

}  // namespace

std::string_view name_of(Grade::Result result) {
    return result == Grade::Result::Pass ? "pass" : result == Grade::Result::Fail ? "fail" : "unsupported";
}

std::vector<fs::path> submissions_in(const fs::path& folder, const Rubric& rubric) {
    const auto is_given = [&rubric](const fs::path& path) {
        const auto is_it = [&](const fs::path& other) { return is_same_file(path, other); };
        return std::ranges::any_of(rubric.data, is_it) || std::ranges::any_of(rubric.build.include_folders, is_it);
    };
    std::error_code error;
    std::vector<fs::path> submissions;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
        const std::string name = entry.path().filename().string();
        if (name.starts_with('.') || name == "__MACOSX") continue;
        std::error_code ignored;
        if (entry.is_directory(ignored) ? !is_given(entry.path()) : native::may_be_program(name) || is_archive(name))
            submissions.push_back(entry.path());
    }
    if (error) throw BadInput(fmt::format("cannot read the folder {}: {}", folder.string(), error.message()));
    if (submissions.empty())
        throw BadInput(fmt::format("{} has no submissions: no .cu file, and no folder.", folder.string()));
    std::ranges::sort(submissions);
    return submissions;
}

std::vector<Grade> grade_all(std::span<const fs::path> submissions, const Rubric& rubric, u32 jobs, Control& control,
                             const std::function<void(const Grade&)>& done) {
    compile::required_nvcc("the submissions");
    if (const auto problem = rubric.confined ? confinement_problem() : std::nullopt) {
        throw Unsupported(
            fmt::format("This system cannot confine the submissions, because {}. {}", *problem, unconfined_advice));
    }
    const std::vector<fs::path> secrets = secrets_among(submissions, rubric);
    const std::shared_future<bool> toolchain_works =
        std::async(std::launch::deferred, toolchain_works_confined, std::ref(control));
    std::vector<Grade> grades(submissions.size());
    std::mutex mutex;
    std::size_t reported = 0;
    parallel_for(submissions.size(), jobs, [&](u64 number, u32 /*worker*/) {
        Grade grade = grade_one(submissions[number], rubric, secrets, control);
        if (rubric.confined && grade.result == Grade::Result::Fail && grade.launches == 0 && !toolchain_works.get()) {
            leave_unjudged(grade, fmt::format("This computer's compiler does not work when it is confined. {}",
                                              unconfined_advice));
        }
        const std::scoped_lock lock(mutex);
        grades[number] = std::move(grade);
        while (reported < grades.size() && !grades[reported].name.empty()) done(grades[reported++]);
    });
    return grades;
}

std::string grades_csv(std::span<const Grade> grades) {
    const auto answer = [](bool yes) { return yes ? "yes" : "no"; };
    std::string csv = "submission,result,compiled,launches,output_matches,findings,not_checked,reason\r\n";
    for (const Grade& grade : grades) {
        csv += fmt::format("{},{},{},{},{},{},{},{}\r\n", csv_cell(grade.name, true), name_of(grade.result),
                           answer(grade.compiled), grade.launches,
                           grade.output_matches ? answer(*grade.output_matches) : "", fmt::join(grade.kinds, " "),
                           csv_cell(grade.not_checked), csv_cell(grade.reason));
    }
    // Without the mark, Excel takes UTF-8 for the local code page.
    const bool plain = std::ranges::all_of(csv, [](unsigned char c) { return c < 128; });
    return plain ? csv : "\xEF\xBB\xBF" + csv;
}

}  // namespace gridlens::batch
