#include "gpu/timing/loop.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "gpu/base/text.h"
#include "gpu/compile/build_folder.h"
#include "gpu/platform/files.h"
#include "gpu/ptx/names.h"
#include "gpu/source/tokens.h"
#include "gpu/timing/protocol.h"

extern "C" const char gridlens_loop_prelude[];

namespace gridlens::timing {
namespace {

/// A kind of instruction that a loop cannot run. The reason takes the name of the kernel that has one.
struct Obstacle {
    bool (*matches)(const ptx::Instruction&);
    std::string_view reason;
};

constexpr auto obstacles = std::to_array<Obstacle>(
    {{[](const auto& at) { return at.is_any({"bar", "barrier"}) && !at.has("warp"); },
      "The threads of {} wait for each other at a barrier, so one cannot run after another."},
     {[](const auto& at) { return at.is_any({"shfl", "vote", "match", "redux", "activemask", "bar", "wmma", "mma"}); },
      "The lanes of a warp work together in {}, so one cannot run after another."},
     {[](const auto& at) { return at.has("shared"); },
      "{} uses a block's shared memory, which a plain loop does not have."}});

/// Host code in the same file is never run, but must compile: without its <<<...>>>, a launch is a plain call.
std::string without_launches(std::string_view code) {
    std::string text(code);
    std::optional<std::size_t> open;
    for (const source::Token& token : source::all_tokens(code)) {
        const std::size_t at = token.offset_in(code);
        if (token.text == ";") open.reset();
        if (token.text == "<<" && code.substr(at).starts_with("<<<")) open = at;
        if (!open || token.text != ">>" || !code.substr(at).starts_with(">>>")) continue;
        // Newlines stay, and so do the backslashes that continue a macro.
        const auto is_blanked = [](char character) { return character != '\n' && character != '\\'; };
        std::ranges::replace_if(std::span(text).subspan(*open, at + 3 - *open), is_blanked, ' ');
        open.reset();
    }
    return text;
}

std::string entry_point(const Job& job) {
    std::string text = fmt::format(
        "\nextern \"C\" __attribute__((visibility(\"default\"))) void {}(unsigned gridlens_number, "
        "const unsigned* gridlens_shape, void* const* gridlens_values) {{\n",
        loop_function_name);
    for (std::size_t number = 0; number < job.launches.size(); ++number) {
        text += fmt::format("if (gridlens_number == {0}) gridlens_launch<{1}>({1}, gridlens_shape, gridlens_values);\n",
                            number, "&::" + ptx::source_name(job.launches[number].entry));
    }
    return text + "}\n";
}

std::string first_error(const std::string& messages) {
    if (messages.empty()) return "it failed without a message";
    constexpr std::string_view mark = "error: ";
    const std::size_t found = messages.find(mark), start = found == std::string::npos ? 0 : found + mark.size();
    return messages.substr(start, messages.find_first_of(";\n", start) - start);
}

}  // namespace

std::string why_no_loop(const Job& job) {
    const ptx::Module& module = job.program->module;
    for (const Obstacle& obstacle : obstacles) {
        for (const Launch& launch : job.launches) {
            for (const ptx::Function* function : reachable_functions(module, *module.find_function(launch.entry))) {
                if (std::ranges::any_of(function->all<ptx::Instruction>(), obstacle.matches))
                    return fmt::format(fmt::runtime(obstacle.reason), ptx::source_name(launch.entry));
            }
        }
    }
    return {};
}

std::string compile_loop(source::CompileInput input, const Job& job, Control& control) {
    constexpr const char* prelude = "gridlens_loop.h";
    constexpr const char* library = "gridlens_loop.so";
    if (const std::string reason = why_no_loop(job); !reason.empty()) throw Unsupported(reason);
    const compile::Nvcc nvcc = compile::required_nvcc("the loop");
    input.text = without_launches(input.text) + entry_point(job);
    const compile::BuildFolder build(input);
    build.add(prelude, gridlens_loop_prelude);

    // nvcc only passes this on to the host's compiler, with the toolkit's headers. Unused functions are dropped, so
    // that what they call need not exist.
    std::vector<std::string> options = build.include_options(0);
    options.insert(options.end(), {"-include", prelude, "-x", "c++", "-O2", "-w", "-shared", "-cudart=none",
                                   "--cudadevrt=none", "--no-device-link", "-Xlinker=--gc-sections",
                                   "-Xcompiler=-fPIC,-fvisibility=hidden,-ffunction-sections,-fno-strict-aliasing",
                                   "-o", library, std::string(ptx::source_file_name)});
    const ProcessResult result = build.run(nvcc, options, control);
    if (result.status != 0) {
        throw Unsupported(fmt::format("The host's compiler cannot make a loop of this code: {}.",
                                      first_error(build.in_users_names(trimmed(result.output)))));
    }
    return read_file(build.path() / library);
}

}  // namespace gridlens::timing
