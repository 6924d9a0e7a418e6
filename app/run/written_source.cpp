// The launches that a scene writes out: its code is compiled, and all of them run as one job.
#include "app/run/growth.h"
#include "app/run/host_calls.h"
#include "app/run/outcome.h"

namespace gridlens::run {
namespace {

class WrittenSource final : public LaunchSource {
public:
    using LaunchSource::LaunchSource;

    void plan(Outcome& outcome, Control& control) override {
        const scene::Scene& scene = *outcome.scene;
        outcome.listing = scene::listing_of(scene, outcome.setup.values);
        CompiledCode& code = compiled_[source::content_key(outcome.listing.source)];
        if (!code.program) {
            const std::string text = tools().compiler.debug_ptx(outcome.listing.source, control);
            code = {ptx::load_program(text, outcome.listing.source.text), source::omissions_in(text)};
        }
        outcome.listing.omissions = code.omissions;
        outcome.plan = scene::plan_of(scene, outcome.setup, code.program);
        add_registers(outcome, code, control);
    }

    std::string needs_simulator_because() const override { return {}; }

    findings::Verdict verdict(const Outcome& outcome, const Record& record) const override {
        return findings::verdict_of(outcome.job(), record, guessed_buffers(*outcome.scene));
    }

    LaunchInfo launch(const Outcome& outcome, std::size_t number) const override {
        return {outcome.job().launches[number].shape, outcome.record.launches[number].threads.not_run != 0};
    }

    RanJob job_with(const Outcome& outcome, std::size_t /*number*/, Control& /*control*/) const override {
        return {outcome.job(), outcome.record.launches};
    }

    model::host::Program host_calls(const Outcome& outcome, Control& control) const override {
        return scene_host_calls(outcome, control);
    }

    bool host_calls_follow_setup() const override { return true; }

    ReleaseCode release_code(const Outcome& outcome, Control& control) const override {
        try {
            return {tools().compiler.optimised_ptx(outcome.listing.source, control)};
        } catch (const source::CompileError&) {
            return {.lacking_because = "The source does not compile without -G."};
        }
    }

    std::string not_timed_because() const override { return {}; }

    std::optional<std::string_view> code_as_run(const Outcome& outcome) const override { return outcome.scene->code; }

    std::vector<u32> switched_off_lines(const Outcome& outcome) const override {
        std::vector<u32> lines;
        u32 next = 1;
        for (const scene::ListedLine& listed : outcome.listing.lines) {
            for (; next < listed.number; ++next) lines.push_back(next);
            ++next;
        }
        return lines;
    }

private:
    /// The code under one setting of the switches.
    struct CompiledCode {
        std::shared_ptr<const ptx::Program> program;
        source::Omissions omissions;
        std::string optimised_ptx;             ///< empty until it is needed
        std::map<std::string, u32> registers;  ///< by the kernel's PTX name
    };

    /// Gives the launches their kernels' registers, where a block may be too large for those. Without a compiler the
    /// registers stay unknown.
    void add_registers(Outcome& outcome, CompiledCode& code, Control& control) const {
        const Compiler& compiler = tools().compiler;
        for (Launch& launch : outcome.plan.job.launches) {
            if (!ptx::may_lack_registers(code.program->module, launch.entry, launch.shape.block.count())) continue;
            u32& registers = code.registers[launch.entry];
            try {
                if (code.optimised_ptx.empty())
                    code.optimised_ptx = compiler.optimised_ptx(outcome.listing.source, control);
                if (registers == 0)
                    registers =
                        compiler.usage(code.optimised_ptx, launch.entry, ptx::modelled_capability, control).registers;
            } catch (const Error&) {
                return;
            }
            launch.registers = registers;
        }
    }

    std::map<std::string, CompiledCode> compiled_;  ///< by content key
};

}  // namespace

std::shared_ptr<LaunchSource> written_source(const Tools& tools) { return std::make_shared<WrittenSource>(tools); }

}  // namespace gridlens::run
