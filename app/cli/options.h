// The options that several subcommands share.
#pragma once

#include <chrono>

#include "app/cli/subcommands.h"
#include "app/native/project.h"

namespace gridlens::cli {

inline constexpr const char* scene_help = "A scene file, a .cu, .py or .ipynb file with a kernel, or a lesson's id";

CLI::Validator one_of(const std::vector<std::string>& words);

/// Adds an option that sets `value` by one of `words`, which are in the order of its enum. Those before `first` are
/// not offered.
template <class Enum>
void add_word_option(Parser& parser, const std::string& name, Enum& value, std::span<const std::string_view> words,
                     const std::string& help, Enum first = {}) {
    const auto set = [&value, words](const std::string& word) {
        value = static_cast<Enum>(std::ranges::find(words, word) - words.begin());
    };
    parser.add_option_function<std::string>(name, set, help)
        ->check(one_of({words.begin() + static_cast<int>(first), words.end()}));
}

void add_memory_option(Parser& parser, u64& mebibytes);
void add_loop_option(Parser& parser, std::optional<u64>& limit);
void add_allow_option(Parser& parser, std::vector<std::string>& kinds);
void add_build_options(Parser& parser, native::BuildChoice& build);
CLI::Range seconds_range();
/// -I, -D and --part.
void add_source_options(Parser& parser, native::SourceChoice& source);
void add_setup_options(Parser& parser, native::SceneChoice& scene);
void add_scene_options(Parser& parser, native::SceneChoice& scene, native::EngineChoice& engine);
void add_engine_option(Parser& parser, native::EngineChoice& engine, const std::string& help);
void add_view_options(Parser& parser, native::SceneChoice& scene);

/// "1920x1080". Throws BadInput, naming `option`.
std::pair<u32, u32> parse_size(std::string_view option, const std::string& text);
std::chrono::milliseconds milliseconds_of(double seconds);

bool is_allowed(const findings::Finding& finding, const std::vector<std::string>& kinds);

}  // namespace gridlens::cli
