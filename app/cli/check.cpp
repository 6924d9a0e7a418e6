// gridlens check
#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include "app/batch/grading.h"
#include "app/cli/nvcc_options.h"
#include "app/cli/options.h"
#include "gpu/base/system.h"
#include "gpu/base/text.h"
#include "gpu/platform/files.h"
#include "gpu/platform/text_encoding.h"

namespace gridlens::cli {
namespace {

struct CheckOptions {
    std::string folder, expect, input, csv;
    std::vector<std::string> data, allow;
    native::BuildChoice build;
    double timeout = 30;
    batch::Tolerance tolerance;
    std::optional<u64> loop_limit;
    u64 memory_limit = 0;  ///< in MiB; 0 for the usual one
    u32 jobs = 1;
    bool unconfined = false;
};

using batch::Grade;

/// Text is given as a Linux program expects it. Anything else may be data, and is given byte for byte.
std::string input_of(const std::string& file) {
    const std::string bytes = read_file(file), text = decode_text(bytes);
    const auto is_printed = [](unsigned char c) { return c >= ' ' || c == '\t' || c == '\n'; };
    const bool is_text =
        extension_of(file) == ".txt" || std::ranges::all_of(text, [](unsigned char c) { return c < 0x7F; });
    return is_text && std::ranges::all_of(text, is_printed) ? decode_exactly(bytes, file) : bytes;
}

batch::Rubric rubric_of(const CheckOptions& options, const Invocation& call) {
    batch::Rubric rubric = {.build = options.build,
                            .arguments = call.program_arguments,
                            .tolerance = options.tolerance,
                            .time_limit = milliseconds_of(options.timeout),
                            .loop_budget = options.loop_limit,
                            .memory_limit = options.memory_limit << 20,
                            .allowed = options.allow,
                            .confined = !options.unconfined,
                            .secrets = {options.expect, options.csv, call.report}};
    if (!options.input.empty()) rubric.input = input_of(options.input);
    if (!options.expect.empty())
        rubric.expected = decode_exactly(read_file(options.expect, most_text_bytes), options.expect);
    for (const std::string& file : options.data) rubric.data.push_back(std::filesystem::canonical(file));
    return rubric;
}

std::string grade_text(const Grade& grade) {
    std::string name = grade.name;
    std::ranges::replace_if(name, [](unsigned char c) { return c < ' '; }, '?');
    return fmt::format("{:<12}{}{}\n", name_of(grade.result), name, grade.reason.empty() ? "" : ": " + grade.reason);
}

void add_check_options(Parser& parser, CheckOptions& options) {
    options.jobs = std::min(usable_cores(), 256U);
    parser.add_option("folder", options.folder, "Each .cu file, notebook and folder in it is a submission")->required();
    add_build_options(parser, options.build);
    add_nvcc_options(parser, options.build.flags);
    add_allow_option(parser, options.allow);
    parser.add_option("--expect", options.expect, "What each must print")->type_name("FILE");
    CLI::Option* const relative = parser.add_option("--relative-tolerance", options.tolerance.relative,
                                                    "A float may be off by this part of its value");
    relative->check(CLI::Range(0.0, 1e9, ""))->capture_default_str();
    const auto set_both = [&options](double value) { options.tolerance = {value, value}; };
    parser
        .add_option_function<double>("--tolerance", set_both,
                                     "A float may be off by this much, or by this part of its value")
        ->check(CLI::Range(0.0, 1e9, ""))
        ->excludes(relative);
    parser.add_option("--stdin", options.input, "What each reads")->type_name("FILE");
    parser.add_option("--data", options.data, "A file that each finds where it runs")
        ->type_name("FILE")
        ->check(CLI::ExistingPath.description(""))
        ->allow_extra_args(false);
    parser.add_option("--timeout", options.timeout, "Processor time for each run")
        ->check(seconds_range())
        ->capture_default_str();
    add_loop_option(parser, options.loop_limit);
    add_memory_option(parser, options.memory_limit);
    parser.add_option("--jobs", options.jobs, "How many run at a time")
        ->check(CLI::Range(1U, 256U, ""))
        ->capture_default_str();
    parser.add_flag("--unconfined", options.unconfined, "Build and run the submissions with all of your rights");
    parser.add_option("--csv", options.csv, "Write a row for each; - is the standard output")->type_name("FILE");
}

Json check_report(std::span<const batch::Grade> grades) {
    Json list = Json::array();
    for (const batch::Grade& grade : grades) {
        list.push_back({{"submission", grade.name},
                        {"result", name_of(grade.result)},
                        {"compiled", grade.compiled},
                        {"launches", grade.launches},
                        {"output_matches", grade.output_matches ? Json(*grade.output_matches) : Json()},
                        {"program_exit", grade.exit_status ? Json(*grade.exit_status) : Json()},
                        {"findings", grade.kinds},
                        {"not_checked", grade.not_checked},
                        {"reason", text_or_null(grade.reason)}});
    }
    return {{"submissions", list}};
}

void check_grading_files(const CheckOptions& options, Invocation& call) {
    call.add_output(options.csv, native::FileKind::Grades);
    call.add_inputs({options.expect, options.input});
    call.add_inputs({options.data.begin(), options.data.end()});
    // Each submission is named by itself, because it may be a link to somewhere else.
    std::error_code reported_by_the_grading;
    for (const auto& entry : std::filesystem::directory_iterator(options.folder, reported_by_the_grading)) {
        if (std::error_code ignored; entry.is_directory(ignored) || native::may_be_program(entry.path()))
            call.inputs.push_back(entry.path());
    }
    call.check_files();
}

int check_folder(const CheckOptions& options, Invocation& call) {
    check_grading_files(options, call);
    if (options.csv == "-" && call.report == "-")
        throw BadInput("--csv and --report cannot both go to the standard output");
    const batch::Rubric rubric = rubric_of(options, call);
    const std::vector<std::filesystem::path> submissions = batch::submissions_in(options.folder, rubric);

    call.interrupt.emplace(call.control);
    // The progress is that of the submissions, and not of their launches.
    Control control(&call.begin_work({"Grading"}));
    float graded = 0;
    const bool talks = options.csv != "-" && call.report != "-";
    const std::vector<Grade> grades = grade_all(submissions, rubric, options.jobs, control, [&](const Grade& grade) {
        call.control.set_progress(++graded / static_cast<float>(submissions.size()));
        if (talks && !control.cancelled()) call.progress.print(call.out, grade_text(grade));
    });
    // Rows for submissions that never ran would read as failures.
    control.throw_if_cancelled();
    if (!options.csv.empty() && options.csv != "-") write_file(options.csv, grades_csv(grades));
    const auto count = [&grades](Grade::Result result) { return std::ranges::count(grades, result, &Grade::result); };
    const auto passed = count(Grade::Result::Pass), unjudged = count(Grade::Result::Unsupported);
    const std::string summary = fmt::format(
        "\n{} of {} {}{}.{}\n", grouped(passed), counted(grades.size(), "submission"), passed == 1 ? "passes" : "pass",
        unjudged == 0 ? "" : fmt::format(", and {} could not be judged", grouped(unjudged)),
        rubric.expected ? "" : " Their output was not checked: that needs --expect.");
    call.give(options.csv == "-" ? grades_csv(grades) : summary, check_report(grades));
    return count(Grade::Result::Fail) != 0 ? 1 : unjudged != 0 ? status_unsupported : 0;
}

}  // namespace

Action add_check(Parser& parser) { return action_of(parser, add_check_options, check_folder); }

}  // namespace gridlens::cli
