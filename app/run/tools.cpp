#include "app/run/tools.h"

#include "app/scene/listing.h"

extern "C" const char gridlens_lesson_ptx[];

namespace gridlens::run {
namespace {

std::string_view take_line(std::string_view& text) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(line.size() + 1);
    return line;
}

class NoCompiler final : public Compiler {
    static constexpr const char* refusal = "This code has to be compiled, which only the Gridlens desktop app can do.";

    bool is_installed() const override { return false; }
    scene::Headers local_headers(const scene::Scene& scene) const override { return scene.headers; }
    std::string compile(const source::CompileInput& /*input*/, Build /*build*/, Control& /*control*/) const override {
        throw Unsupported(refusal);
    }
    std::string usage_report(std::string_view /*ptx*/, int /*capability*/, Control& /*control*/) const override {
        throw Unsupported(refusal);
    }
};

class NoStopwatch final : public Stopwatch {
    std::string cpu_loop(const source::CompileInput& /*input*/, const Job& /*job*/,
                         Control& /*control*/) const override {
        refuse();
    }
    void require_usable_gpu() const override { refuse(); }
    measure::Timings time(measure::Processor /*processor*/, std::string_view /*code*/, std::span<const Job> /*jobs*/,
                          std::span<const measure::Traffic> /*traffic*/, measure::TimingLimits /*limits*/,
                          Control& /*control*/) const override {
        refuse();
    }

    [[noreturn]] static void refuse() { throw Unsupported("Only the Gridlens desktop app can time a kernel."); }
};

const AttachedGpu& no_gpu() {
    static const AttachedGpu none = {.missing_because = "Only the Gridlens desktop app can use an attached GPU."};
    return none;
}

}  // namespace

std::optional<std::string> Compiler::precompiled(std::string_view key) const {
    for (std::string_view pack = gridlens_lesson_ptx; !pack.empty();) {
        const std::string_view name = take_line(pack);
        const std::size_t size = std::stoul(std::string(take_line(pack)));
        if (name == key) return std::string(pack.substr(0, size));
        pack.remove_prefix(size);
    }
    return std::nullopt;
}

std::shared_ptr<const ptx::Program> Compiler::program(const scene::Scene& scene, const scene::Values& values,
                                                      Control& control) const {
    return program(scene::listing_of(scene, values).source, control);
}

std::shared_ptr<const ptx::Program> Compiler::program(const source::CompileInput& input, Control& control) const {
    return ptx::load_program(debug_ptx(input, control), input.text);
}

std::string Compiler::debug_ptx(const source::CompileInput& input, Control& control) const {
    if (auto ready = precompiled(source::content_key(input))) return std::move(*ready);
    return compile(input, Build::Debug, control);
}

std::string Compiler::optimised_ptx(const source::CompileInput& input, Control& control) const {
    if (auto ready = precompiled(source::optimised_key(input))) return std::move(*ready);
    return compile(input, Build::Optimised, control);
}

ptx::Usage Compiler::usage(std::string_view ptx, const std::string& entry, int capability, Control& control) const {
    const auto found = ptx::usage_in(usage_text(ptx, capability, control), entry);
    if (!found) throw Unsupported("The optimised compile does not have this kernel.");
    return *found;
}

std::string Compiler::usage_text(std::string_view ptx, int capability, Control& control) const {
    if (auto ready = precompiled(source::usage_key(ptx, capability))) return std::move(*ready);
    return usage_report(ptx, capability, control);
}

const Tools& core_tools() {
    static const NoCompiler compiler;
    static const NoStopwatch stopwatch;
    static const Tools tools = {compiler, stopwatch, no_gpu};
    return tools;
}

}  // namespace gridlens::run
