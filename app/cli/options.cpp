#include "app/cli/options.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "gpu/base/lookalikes.h"
#include "gpu/findings/kinds.h"

namespace gridlens::cli {

CLI::Validator one_of(const std::vector<std::string>& words) {
    const auto complaint = [words](const std::string& word) {
        return std::ranges::count(words, word) != 0
                   ? ""
                   : fmt::format("it cannot be {}{}", word, scene::suggestion(word, words));
    };
    return {complaint, fmt::format("{{{}}}", fmt::join(words, ","))};
}

void add_memory_option(Parser& parser, u64& mebibytes) {
    parser
        .add_option("--memory-limit", mebibytes,
                    "For a program and the device memory that it fills; by default half of this computer's")
        ->type_name("MIB")
        ->check(CLI::Range(u64{1}, u64{1} << 30, ""));
}

void add_loop_option(Parser& parser, std::optional<u64>& limit) {
    parser.add_option("--loop-limit", limit, "Iterations of its loops that one thread may take")
        ->type_name("N")
        ->check(CLI::Range(u64{1}, u64{1} << 40, ""));
}

void add_allow_option(Parser& parser, std::vector<std::string>& kinds) {
    const auto check = [](const std::string& word) {
        if (findings::finding_kind_named(word)) return;
        std::vector<std::string> known;
        for (const findings::KindRow& kind : findings::all_kinds()) known.emplace_back(kind.name);
        throw BadInput(fmt::format("--allow: {} is not a kind of finding{}", word, scene::suggestion(word, known)));
    };
    parser.add_option("--allow", kinds, "Exit with 0 despite this kind of finding")
        ->type_name("KIND")
        ->delimiter(',')
        ->each(check)
        ->allow_extra_args(false);
}

void add_build_options(Parser& parser, native::BuildChoice& build) {
    add_source_options(parser, build);
    parser.add_flag("--expt-relaxed-constexpr", build.relaxed_constexpr,
                    "Let kernels call constexpr host functions, such as std::max");
    parser.footer("What follows -- are the program's own arguments.");
}

CLI::Range seconds_range() { return {0.01, 1e6, "SECONDS"}; }

void add_source_options(Parser& parser, native::SourceChoice& source) {
    parser.add_option("-I", source.include_folders, "Look for headers here too")
        ->type_name("DIR")
        ->allow_extra_args(false);
    parser.add_option("-D", source.defines, "Define a macro")->type_name("NAME=VALUE")->allow_extra_args(false);
    parser.add_option("--part", source.part, "Which CUDA code of a notebook or a Python file, counted from 1")
        ->type_name("N")
        ->check(CLI::Range(1, 100000, ""));
}

void add_setup_options(Parser& parser, native::SceneChoice& scene) {
    add_source_options(parser, scene.source);
    parser.add_option("--set", scene.set, "Set a slider or a switch")->type_name("NAME=VALUE")->allow_extra_args(false);
    parser.add_option("--grid", scene.grid, "Round the grid, or set it by hand")->type_name("up|down|X,Y,Z");
    parser.add_option("--pin", scene.pin, "Start from this pinned state, counted from 1")->type_name("N");
    parser.add_option("--launch", scene.launch, "Show this launch, counted from 0")->type_name("N");
    add_loop_option(parser, scene.loop_limit);
}

void add_scene_options(Parser& parser, native::SceneChoice& scene, native::EngineChoice& engine) {
    add_setup_options(parser, scene);
    parser.add_option("--block", scene.block, "Select this block, or a thread of it")->type_name("X,Y,Z");
    parser.add_option("--thread", scene.thread, "Select the thread with this threadIdx")->type_name("X,Y,Z");
    parser.add_option("--element", scene.element, "Select an element, such as 'c[46]' or 'c[5][6]'")
        ->type_name("NAME[I]");
    add_engine_option(parser, engine, "What runs the kernel");
}

void add_engine_option(Parser& parser, native::EngineChoice& engine, const std::string& help) {
    static constexpr std::array<std::string_view, 3> engine_words = {"auto", "gpu", "cpu"};
    add_word_option(parser, "--engine", engine, engine_words, help);
}

void add_view_options(Parser& parser, native::SceneChoice& scene) {
    parser.add_option("--show", scene.show, fmt::format("The view: {}", fmt::join(scene::view_kind_words, ", ")))
        ->type_name("VIEW");
    parser.add_option("--buffer", scene.buffer, "The buffer to show beside the threads")->type_name("NAME");
    static constexpr auto& colours = scene::colouring_words;
    const auto colour = [&scene](const std::string& word) {
        scene.colouring = static_cast<scene::Colouring>(std::ranges::find(colours, word) - colours.begin());
    };
    parser.add_option_function<std::string>("--colour", colour, "What the cells are coloured by")
        ->check(one_of({colours.begin(), colours.end()}));
    parser.add_option("--hardware", scene.hardware, "A setting of the hardware views, such as gpu=t4 or sms=4")
        ->type_name("KEY=VALUE")
        ->allow_extra_args(false);
    parser.add_flag(
        "--measure", scene.measure,
        "Let the speed view run the scene's code on this computer, with your rights; --show speed does too");
}

std::pair<u32, u32> parse_size(std::string_view option, const std::string& text) {
    std::string pair = plain_characters(text);
    std::ranges::replace_if(pair, [](char c) { return c == 'x' || c == 'X' || c == '*'; }, ',');
    const auto size = std::ranges::count(pair, ',') == 1 ? scene::parse_dim3(pair, 0) : std::nullopt;
    if (!size || size->x == 0 || size->y == 0) {
        throw BadInput(fmt::format("{} needs WIDTHxHEIGHT in pixels, such as 1920x1080, not {}", option, text));
    }
    return {size->x, size->y};
}

bool is_allowed(const findings::Finding& finding, const std::vector<std::string>& kinds) {
    return std::ranges::find(kinds, findings::name_of(finding.kind)) != kinds.end();
}

std::chrono::milliseconds milliseconds_of(double seconds) {
    return std::chrono::ceil<std::chrono::milliseconds>(std::chrono::duration<double>(seconds));
}

}  // namespace gridlens::cli
