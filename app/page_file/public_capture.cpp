#include "app/page_file/public_capture.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstring>

#include "app/page_file/public_ptx.h"
#include "app/run/captured_source.h"
#include "app/run/runner.h"
#include "app/scene/captured.h"
#include "gpu/base/text.h"
#include "gpu/capture/format/capture.h"
#include "gpu/model/host_program.h"
#include "gpu/ptx/parse.h"
#include "gpu/ptx/print.h"
#include "gpu/source/declarations.h"
#include "gpu/source/directives.h"

namespace gridlens::page_file {
namespace {

using capture::Capture;
using LineSet = std::set<u32>;

bool has_line_in(const LineSet& lines, u32 first, u32 last) {
    const auto found = lines.lower_bound(first);
    return found != lines.end() && *found <= last;
}

/// The text without each branch of a conditional that has none of the `used` lines. Every line keeps its number.
std::string without_unused_branches(const std::string& text, const LineSet& used) {
    std::vector<std::string> lines = split(text, '\n');
    const std::vector<source::Directive> directives = source::directives_in(text);
    for (auto opener = directives.begin(); opener != directives.end(); ++opener) {
        if (!opener->is_conditional() || opener->word() == "endif") continue;
        const auto closer = std::find_if(opener + 1, directives.end(), [&](const source::Directive& directive) {
            return directive.is_conditional() && directive.depth == opener->depth;
        });
        if (closer == directives.end() || has_line_in(used, opener->last_line, closer->first_line)) continue;
        for (u32 line = opener->last_line + 1; line < closer->first_line; ++line) lines.at(line - 1).clear();
    }
    return fmt::format("{}\n", fmt::join(lines, "\n"));
}

/// The functions that have one of the `device` lines, and the `calls` lines without their comments.
std::string needed_lines(const std::string& whole, const LineSet& device, const LineSet& calls) {
    LineSet used = device;
    used.insert(calls.begin(), calls.end());
    const std::string text = without_unused_branches(whole, used);
    const std::vector<source::Token> tokens = source::code_tokens(text);
    std::string kept = text;
    std::ranges::replace_if(kept, [](char c) { return c != '\n'; }, ' ');
    const auto keep = [&](const source::Token& first, const source::Token& last) {
        const std::size_t begin = first.offset_in(text), size = last.end_in(text) - begin;
        kept.replace(begin, size, text, begin, size);
    };
    for (const source::Declaration& declaration : source::declarations_in(tokens)) {
        const source::Token &first = declaration.tokens.front(), &last = declaration.tokens.back();
        if (has_line_in(device, first.line, last.last_line())) keep(first, last);
    }
    for (const source::Token& token : tokens) {
        if (calls.contains(token.line)) keep(token, token);
    }
    std::string result;
    for (const std::string& line : split(kept, '\n')) result += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
    return result;
}

/// Leaves of the source only the functions that the drawn launches can run, and the lines that call the runtime.
void keep_needed_source(Capture& run) {
    std::vector<LineSet> device(run.files.size()), calls(run.files.size());
    std::set<std::pair<std::size_t, std::string>> seen;
    for (const capture::CapturedLaunch& launch : run.launches) {
        if (!launch.job || !seen.emplace(launch.unit, launch.job->launches[0].entry).second) continue;
        const ptx::Module& module = launch.job->program->module;
        for (const ptx::Function* function :
             reachable_functions(module, *module.find_function(launch.job->launches[0].entry))) {
            for (const ptx::Instruction& instruction : function->all<ptx::Instruction>())
                device[run.units[launch.unit].file].insert(module.user_line(instruction.location));
        }
    }
    for (const capture::Call& call : run.calls) calls[call.where.file].insert(call.where.line);
    for (std::size_t file = 0; file < run.files.size(); ++file)
        run.files[file].text = needed_lines(run.files[file].text, device[file], calls[file]);
}

/// Gives the files their plain names, and a filter that does the same to any text.
PathFilter rename_files(Capture& run) {
    PathFilter filter;
    std::set<std::string> taken;
    for (capture::TextFile& file : run.files) {
        const std::string plain = std::filesystem::path(file.name).filename();
        std::string name = plain;
        for (int number = 2; !taken.insert(name).second; ++number) name = fmt::format("{}-{}", number, plain);
        if (file.name != plain) filter.add(file.name, name);
        file.name = name;
    }
    return filter;
}

void filter_messages(Capture& run, const PathFilter& filter) {
    const auto clean = [&filter](auto&... texts) { ((texts = filter.without_paths(texts)), ...); };
    for (capture::Call& call : run.calls) clean(call.what);
    for (capture::ProgramFinding& found : run.findings)
        clean(found.finding.title, found.finding.message, found.finding.cause, found.finding.array);
    for (findings::Note& note : run.notes) clean(note.text);
    clean(run.not_checked, run.ending.message, run.output, run.errors);
    // An allocation that has no name goes by the place where it was made.
    const auto host = std::make_shared<model::host::Program>(*run.host);
    for (model::host::Array& array : host->arrays) clean(array.name);
    run.host = host;
}

/// A launch starts from the values that its module's variables had, and the strings of __FILE__ are among those.
void filter_launches(Capture& run, const PathFilter& filter) {
    constexpr u64 longest_string = 1 << 16;
    std::map<std::shared_ptr<const Store>, std::shared_ptr<const Store>> cleaned;
    for (capture::CapturedLaunch& launch : run.launches) {
        launch.text = filter.without_known_paths(launch.text);
        if (!launch.job) continue;
        const auto job = std::make_shared<Job>(*launch.job);
        for (Buffer& buffer : job->buffers) buffer.name = filter.without_known_paths(buffer.name);
        for (std::shared_ptr<const Store>& variable : job->variables) {
            if (!variable || variable->bytes() == 0 || variable->bytes() > longest_string) continue;
            std::shared_ptr<const Store>& known = cleaned[variable];
            if (!known) {
                const std::vector<char> bytes = variable->cells<char>();
                std::string text = without_paths_of_files({bytes.data(), bytes.size()}, job->program->module, filter);
                const auto store = std::make_shared<HostStore>(bytes.size());
                std::memcpy(store->data(), text.data(), text.size());
                known = store;
            }
            variable = known;
        }
        launch.job = job;
    }
}

/// The kernels of the launches that can be drawn, by their place in Capture::code.
std::map<std::size_t, std::set<std::string>> drawn_kernels(const Capture& run) {
    std::map<std::size_t, std::set<std::string>> kernels;
    for (const capture::CapturedLaunch& launch : run.launches) {
        if (launch.job) kernels[run.units[launch.unit].code].insert(launch.job->launches[0].entry);
    }
    return kernels;
}

void filter_code(Capture& run, const PathFilter& filter, bool keeps_all) {
    auto kernels = drawn_kernels(run);
    for (std::size_t code = 0; code < run.code.size(); ++code) {
        std::vector<ptx::Module> modules;
        for (const std::string& text : run.code[code]) remove_paths(modules.emplace_back(ptx::parse(text)), filter);
        // Linking gives a static kernel a number where another file has one of its name. Both stay, and so does the
        // number.
        std::set<std::string> names = kernels[code];
        for (const std::string& name : kernels[code]) names.insert(name.substr(0, name.rfind('$')));
        if (!keeps_all) keep_kernels(modules, names);
        std::ranges::transform(modules, run.code[code].begin(), text_with_dwarf);
    }
}

std::string kernels_only(ptx::Module module, const std::set<std::string>& kernels, const PathFilter& filter) {
    module.sections.clear();
    keep_kernels({&module, 1}, kernels);
    remove_paths(module, filter);
    return ptx::print(module);
}

/// The hardware views compile a capture's source for its release code, if that gives the captured kernel again. The
/// page may have only a part of the source, so it gets the answers that the whole gave, for these launches' kernels.
void add_release_code(const std::shared_ptr<const scene::Scene>& whole,
                      const std::shared_ptr<const scene::Scene>& carried,
                      const std::map<std::string, std::size_t>& launches, const PathFilter& filter,
                      const run::Tools& tools, Results& results, Control& control) {
    const run::Outcome in_page = run::Runner(tools).plan(carried, {.launch = launches.begin()->second}, control);
    const source::CompileInput input = run::release_input(in_page);
    std::set<std::string> kernels;
    run::ReleaseCode release;
    try {
        for (const auto& [kernel, launch] : launches) {
            const run::Outcome original = run::Runner(tools).plan(whole, {.launch = launch}, control);
            release = original.source->release_code(original, control);
            if (release.ptx.empty())
                return results.add(page::ptx_key(input, false), {page::Compiled::Kind::CompileError});
            kernels.insert(kernel);
        }
    } catch (const Unsupported&) {
        return results.note_failed_release();
    }
    results.add(page::ptx_key(input, false), {.text = kernels_only(in_page.job().program->module, kernels, filter)});
    const std::string text = kernels_only(ptx::parse(release.ptx), kernels, filter);
    results.add_release(input, text, text, control);
}

}  // namespace

void require_consent(const scene::Scene& scene, const Choices& choices) {
    if (!scene.capture() || choices.carry >= figure::Carry::State) return;
    throw BadInput(fmt::format(
        "\"{}\" is a captured program. To run it again, a page must hold its kernels, its CUDA calls and the data that "
        "its launches started from. Allow that with --carry state (\"What it needs\" in the window).",
        scene.title));
}

PublicScene public_capture(const scene::Scene& scene, const std::string& id, const Choices& choices,
                           const run::Tools& tools) {
    require_consent(scene, choices);
    const auto whole = std::make_shared<const scene::Scene>(scene);
    Control control;
    run::Runner(tools).plan(whole, scene.deck.current.state.setup, control);  // which says why there is no picture
    const bool keeps_all = choices.carry == figure::Carry::All;
    const auto run = std::make_shared<Capture>(scene::lightened(*scene.capture(), scene.deck, most_capture_bytes));
    if (const auto& opening = run->launches.at(scene.deck.current.state.setup.launch); !opening.job) {
        throw Unsupported(fmt::format("{} starts from more than {} of data, which is the most that a page holds.",
                                      opening.text, byte_size(most_capture_bytes * 8)));
    }
    if (!keeps_all) {
        keep_needed_source(*run);
        run->output = run->errors = "";
    }
    const PathFilter filter = rename_files(*run);
    for (capture::TextFile& file : run->files) file.text = filter.without_known_paths(file.text);
    filter_messages(*run, filter);
    filter_launches(*run, filter);
    filter_code(*run, filter, keeps_all);

    scene::Deck deck = scene.deck;
    for (scene::Exercise* exercise : exercises_in(deck)) {
        if (!choices.solutions) exercise->solution = exercise->working = "";
    }
    scene::Scene alone = scene::with_capture({.code = run->files[0].text}, run);
    alone.title = scene.title;
    PublicScene result = {scene::scene_text(alone, deck, scene::Destination::OtherFolder)};

    std::map<std::size_t, std::map<std::string, std::size_t>> first_launches;  // by unit and kernel
    std::size_t drawn = 0;
    for (std::size_t number = 0; number < run->launches.size(); ++number) {
        const capture::CapturedLaunch& launch = run->launches[number];
        if (!launch.job) continue;
        first_launches[launch.unit].try_emplace(launch.job->launches[0].entry, number);
        ++drawn;
    }
    const auto carried = std::make_shared<const scene::Scene>(page::scene_of({.id = id, .text = result.text}));
    for (const auto& launches : std::views::values(first_launches)) {
        result.compiles.emplace_back([whole, carried, launches, filter, &tools](Results& results, Control& part) {
            add_release_code(whole, carried, launches, filter, tools, results, part);
        });
    }
    result.contents = {
        keeps_all ? "the program's whole source, the PTX of all its kernels, and what it printed"
                  : "the source and the PTX of the kernels that it draws, and the lines that call CUDA",
        "the program's findings and device variables",
        fmt::format("the data that {} started from",
                    drawn == run->launches.size()
                        ? std::string(drawn == 1 ? "its launch" : "its launches")
                        : fmt::format("{} of its {} launches", grouped(drawn), grouped(run->launches.size())))};
    return result;
}

}  // namespace gridlens::page_file
