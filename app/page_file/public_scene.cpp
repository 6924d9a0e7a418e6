#include "app/page_file/public_scene.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/figure/carry.h"
#include "app/page_file/combinations.h"
#include "app/page_file/least_pictures.h"
#include "app/run/runner.h"
#include "app/scene/listing.h"
#include "app/scene/write_scene.h"
#include "gpu/base/text.h"
#include "gpu/source/directives.h"

namespace gridlens::page_file {
namespace {

/// What the author's own code gives under each combination.
struct Trials {
    figure::Runs plans;                                  ///< of those that give a job
    std::vector<scene::Values> failing;                  ///< the others
    std::map<scene::Values, std::string> nvcc_messages;  ///< of those that do not compile
};

Trials try_combinations(const scene::Scene& scene, const std::vector<scene::Values>& combinations,
                        const run::Tools& tools, const Progress& progress, Control& control) {
    // The pictures are of no use here, and each plan would scale them.
    const auto bare = std::make_shared<scene::Scene>(scene);
    for (scene::BufferSpec& buffer : bare->buffers) buffer.image.reset();
    figure::Runs plans(combinations.size());
    std::vector<std::exception_ptr> errors(combinations.size());
    std::vector<std::string> messages(combinations.size());
    compile_each(combinations.size(), fmt::format("Trying \"{}\"", scene.title), progress, control,
                 [&](std::size_t at, Control& part) {
                     try {
                         plans[at] =
                             std::make_shared<run::Outcome>(run::Runner(tools).plan(bare, {combinations[at]}, part));
                     } catch (const Error& error) {
                         errors[at] = std::current_exception();
                         if (dynamic_cast<const source::CompileError*>(&error) != nullptr) messages[at] = error.what();
                     }
                 });
    Trials trials;
    for (std::size_t at = 0; at < combinations.size(); ++at) {
        plans[at] ? trials.plans.push_back(plans[at]) : trials.failing.push_back(combinations[at]);
        if (!messages[at].empty()) trials.nvcc_messages[combinations[at]] = messages[at];
    }
    if (trials.plans.empty()) {
        const auto opening = std::ranges::find(combinations, scene.deck.current.state.setup.values);
        std::rethrow_exception(errors.at(opening - combinations.begin()));
    }
    return trials;
}

/// nvcc quotes the line of an error, above a caret. A line that the page does not have is left out, with its caret.
std::string without_absent_lines(std::string_view messages, const source::CompileInput& input) {
    const auto is_carried = [&input](std::string_view line) {
        const auto has_it = [line](std::string_view text) { return text.find(line) != std::string_view::npos; };
        return has_it(input.text) || std::ranges::any_of(std::views::values(input.headers), has_it);
    };
    const std::vector<std::string> lines = split(messages, '\n');
    std::string text;
    for (std::size_t at = 0; at < lines.size(); ++at) {
        const std::string_view next = at + 1 < lines.size() ? trimmed(lines[at + 1]) : "";
        // The preprocessor puts a line's number and a bar in front of both.
        const bool has_bar = next.starts_with('|');
        const bool is_quote = trimmed(next.substr(has_bar ? 1 : 0)).starts_with('^');
        const std::string_view quoted = std::string_view(lines[at]).substr(has_bar ? lines[at].find('|') + 1 : 0);
        if (is_quote && !is_carried(trimmed(quoted))) {
            ++at;
        } else {
            text += lines[at] + '\n';
        }
    }
    return std::string(trimmed(text));
}

void refuse_absolute_includes(const std::string& title, std::string_view code) {
    for (const source::Include& include : source::includes_in(code)) {
        if (!include.name.starts_with('/')) continue;
        throw BadInput(
            fmt::format("\"{}\" includes {}, and a page holds no path of this computer. Include the header by a "
                        "relative name.",
                        title, include.name));
    }
}

/// Takes the solutions out of the scene, unless they are chosen. Gives those that stay.
std::set<std::string> settle_solutions(scene::Scene& scene, const Choices& choices) {
    std::set<std::string> solutions;
    for (scene::Exercise* exercise : exercises_in(scene.deck)) {
        if (choices.solutions) {
            solutions.insert(exercise->solution);
            continue;
        }
        if (exercise->solution == scene.code) {
            throw BadInput(fmt::format(
                "The code of \"{}\" is the solution of its exercise. Go back to the exercise's own code, or let "
                "solutions go in (--solutions).",
                scene.title));
        }
        exercise->solution = exercise->working = "";
    }
    return solutions;
}

bool includes_outside_folder(const scene::Scene& scene) {
    const auto leaves = [](const std::string& name, std::string_view text) {
        return std::ranges::any_of(source::includes_in(text), [&](const source::Include& include) {
            return (std::filesystem::path(name).parent_path() / include.name)
                .lexically_normal()
                .string()
                .starts_with("../");
        });
    };
    return leaves("", scene.code) ||
           std::ranges::any_of(scene.headers, [&](const auto& header) { return leaves(header.first, header.second); });
}

/// Gives the scene the code and the headers that go in, and says what they are.
std::string settle_code(scene::Scene& scene, const Trials& trials, figure::Carry carry, const run::Compiler& compiler,
                        Control& control) {
    std::string words = "all of the code";
    if (carry == figure::Carry::All) {
        scene.headers = compiler.local_headers(scene);
        if (!scene.headers.empty()) words += ", with " + figure::header_list(scene.headers);
        if (includes_outside_folder(scene)) words += ", and the PTX of headers outside the scene's folder";
        return words;
    }
    const auto sources = figure::kernels_code(trials.plans, trials.failing, control);
    if (!sources) {
        throw BadInput(fmt::format(
            "The kernels of \"{}\" do not compile without the rest of the code, or without a header outside "
            "the scene's folder. Let the page carry everything (--carry all).",
            scene.title));
    }
    if (trimmed(sources->code) != trimmed(scene.code)) words = "the code that the kernels need, with its comments";
    if (!sources->headers.empty()) words += ", and parts of " + figure::header_list(sources->headers);
    scene = with_code(scene, sources->code);
    scene.headers = sources->headers;
    return words;
}

/// Those that the solutions include.
scene::Headers headers_for(const std::set<std::string>& solutions, const scene::Scene& scene,
                           const run::Compiler& compiler) {
    scene::Headers headers;
    for (const std::string& solution : solutions) {
        refuse_absolute_includes(scene.title, solution);
        headers.merge(compiler.local_headers(with_code(scene, solution)));
    }
    return headers;
}

}  // namespace

std::vector<scene::Exercise*> exercises_in(scene::Deck& deck) {
    std::vector<scene::Exercise*> exercises;
    if (auto& exercise = deck.current.teaching.exercise) exercises.push_back(&*exercise);
    for (scene::Slide& pin : deck.pins) {
        if (pin.teaching.exercise) exercises.push_back(&*pin.teaching.exercise);
    }
    return exercises;
}

PublicScene public_scene(scene::Scene scene, const std::string& id, const Choices& choices, const run::Tools& tools,
                         const Progress& progress, Control& control) {
    if (scene::awaits_proposal(scene)) throw BadInput("The code has no sliders and launches yet, so no page is made.");
    const std::vector<scene::Values> combinations = combinations_of(scene);
    const std::set<std::string> solutions = settle_solutions(scene, choices);
    const scene::Headers solution_headers = headers_for(solutions, scene, tools.compiler);

    PathFilter filter;
    for (const auto& folder : scene.header_folders()) filter.add((absolute(folder) / "").lexically_normal(), "");
    PathFilter message_filter = filter;
    message_filter.add(scene.source_name, "the code in " + id);
    PublicScene result;
    Trials trials;
    if (figure::is_from_lesson(scene)) {
        result.contents = {"the code of a built-in lesson"};
    } else {
        Control trying(&control, {0, 0.4F}), cutting(&control, {0.4F, 1});
        trials = try_combinations(scene, combinations, tools, progress, trying);
        result.contents = {settle_code(scene, trials, choices.carry, tools.compiler, cutting)};
    }
    for (const auto& [name, text] : solution_headers) scene.headers[name] = text;
    if (!solution_headers.empty())
        result.contents.push_back(fmt::format("all of {}, for the solutions", figure::header_list(solution_headers)));
    refuse_absolute_includes(scene.title, scene.code);
    for (const auto& [name, text] : scene.headers) refuse_absolute_includes(scene.title, text);
    if (std::string pictures = keep_least_pictures(scene); !pictures.empty())
        result.contents.push_back(std::move(pictures));
    if (std::ranges::any_of(scene.buffers, [](const scene::BufferSpec& buffer) { return !buffer.values.empty(); }))
        result.contents.emplace_back("the values that fill its buffers");
    result.text = scene::plain_scene_text(scene, scene.deck);

    // What is compiled is what the page will read, so the PTX has nothing of the code that was left out.
    scene::Scene carried = page::scene_of({.id = id, .text = result.text});
    if (choices.carry == figure::Carry::All) carried.include_folders = scene.header_folders();
    for (const scene::Values& values : combinations) {
        const source::CompileInput input = listing_of(carried, values).source;
        if (const auto messages = trials.nvcc_messages.find(values); messages != trials.nvcc_messages.end()) {
            const page::Compiled error = {page::Compiled::Kind::CompileError,
                                          message_filter.without_paths(without_absent_lines(messages->second, input))};
            result.compiles.emplace_back(
                [key = page::ptx_key(input, false), error](Results& results, Control&) { results.add(key, error); });
        } else {
            result.compiles.emplace_back(
                [input, filter](Results& results, Control& part) { results.add_source(input, filter, part); });
        }
        for (const std::string& solution : solutions) {
            result.compiles.emplace_back(
                [solved = listing_of(with_code(carried, solution), values).source, filter](
                    Results& results, Control& part) { results.add_source(solved, filter, part); });
        }
    }
    if (combinations.size() > 1) {
        std::string words = counted(combinations.size(), "compiled combination");
        if (!trials.nvcc_messages.empty())
            words += fmt::format(" ({} with nvcc's error in place of a run)", trials.nvcc_messages.size());
        result.contents.push_back(std::move(words));
    }
    return result;
}

}  // namespace gridlens::page_file
