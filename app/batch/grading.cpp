#include "app/batch/grading.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <csignal>
#include <future>
#include <mutex>

#include "app/batch/submission_access.h"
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

/// An archive gets a row, so that nobody drops out of the table unnoticed.
bool is_archive(const fs::path& path) {
    constexpr std::array extensions = {".zip", ".tar", ".gz", ".tgz", ".rar", ".7z", ".ipynb"};
    return std::ranges::count(extensions, extension_of(path)) != 0;
}

compile::Project submitted_project(const fs::path& submission, const Rubric& rubric,
                                   const std::optional<FileAccess>& access) {
    if (is_archive(submission)) throw BadInput("It is an archive or a notebook: unpack its sources into a folder.");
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
    copy_data(rubric, options.folder, access);
    if (access) options.confinement = run_confinement(options.folder, rubric, *access);
    capture::Capture capture = capture::run_program(executable, options, control);
    control.throw_if_cancelled();
    return capture;
}

/// Whether the run was ended by Gridlens, or by a computer that had run out of memory.
bool ran_out_of_resources(const Ending& ending) {
    return ending.is_not_judged() || (ending.kind == Ending::Kind::Crashed && ending.status == 128 + SIGKILL);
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
    if (ran_out_of_resources(ending) && reasons.empty()) {
        grade.result = Grade::Result::Unsupported;
        grade.reason = fmt::format("{}{}", capture::not_judged_label, ending.message);
        return;
    }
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
    const std::vector<std::string> lines = split(messages, '\n');
    const auto error = std::ranges::find_if(lines, [](const std::string& line) {
        return lowered(line).find("error") != std::string::npos ||
               line.find("undefined reference") != std::string::npos ||
               line.find("multiple definition") != std::string::npos;
    });
    return error != lines.end() ? *error : std::string(messages.substr(0, messages.find('\n')));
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
        grade.result = Grade::Result::Unsupported;
        grade.reason = error.what();
    } catch (const std::bad_alloc&) {
        grade.result = Grade::Result::Unsupported;
        grade.reason = "This computer ran out of memory.";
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
                         !native::is_source_file(text) &&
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
        if (std::error_code ignored;
            entry.is_directory(ignored) ? !is_given(entry.path()) : native::is_source_file(name) || is_archive(name)) {
            submissions.push_back(entry.path());
        }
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
            grade.result = Grade::Result::Unsupported;
            grade.reason =
                fmt::format("This computer's compiler does not work when it is confined. {}", unconfined_advice);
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
