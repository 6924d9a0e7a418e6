#include "app/page_file/compile_ahead.h"

#include "app/page_file/public_ptx.h"
#include "app/run/gpus.h"
#include "gpu/base/task_pool.h"
#include "gpu/base/text.h"
#include "gpu/ptx/parse.h"

namespace gridlens::page_file {
namespace {

using Kind = page::Compiled::Kind;

std::string public_text(std::string_view compiled, const PathFilter& filter) {
    ptx::Module module = ptx::parse(compiled);
    remove_paths(module, filter);
    return text_with_dwarf(module);
}

/// The same scenes then give the same page.
std::string without_times(std::string_view report) {
    std::string text;
    for (const std::string& line : split(report, '\n')) {
        if (line.find("Compile time") == std::string::npos) text += line + '\n';
    }
    return text;
}

}  // namespace

void compile_each(std::size_t count, std::string_view stage, const Progress& progress, Control& control,
                  const std::function<void(std::size_t, Control&)>& body) {
    std::mutex mutex;
    std::size_t done = 0;
    if (progress) progress(stage, done, count);
    parallel_for(count, free_cores(), [&](u64 index, u32 /*worker*/) {
        control.throw_if_cancelled();
        Control part(&control);
        body(index, part);
        const std::scoped_lock lock(mutex);
        control.set_progress(static_cast<float>(++done) / static_cast<float>(count));
        if (progress) progress(stage, done, count);
    });
}

void Results::add_source(const source::CompileInput& input, const PathFilter& filter, Control& control) {
    bool is_release = false;
    try {
        add(page::ptx_key(input, false), {Kind::Output, public_text(compiler_.debug_ptx(input, control), filter)});
        is_release = true;
        const std::string release = compiler_.optimised_ptx(input, control);
        add_release(input, public_text(release, filter), release, control);
    } catch (const source::CompileError& error) {
        add(page::ptx_key(input, is_release), {Kind::CompileError, filter.without_paths(error.what())});
    } catch (const Unsupported&) {
        if (!is_release) throw;
        note_failed_release();
    }
}

void Results::add_release(const source::CompileInput& input, const std::string& ptx, std::string_view as_compiled,
                          Control& control) {
    add(page::ptx_key(input, true), {Kind::Output, ptx});
    std::set<int> capabilities = {ptx::modelled_capability};
    for (const model::GpuModel& gpu : run::gpu_presets()) capabilities.insert(gpu.capability());
    for (const int capability : capabilities) {
        page::Compiled report;
        try {
            report.text = without_times(compiler_.usage_text(as_compiled, capability, control));
        } catch (const Unsupported& error) {
            note_failed_release();
            if (!compiler_.is_installed()) continue;
            report = {Kind::Unsupported, error.what()};
        }
        report.text = PathFilter().without_paths(report.text);
        add(source::usage_key(ptx, capability), std::move(report));
    }
}

void Results::note_failed_release() {
    if (!compiler_.is_installed()) lacks_release_ = true;
}

void Results::add(const std::string& key, page::Compiled result) {
    const std::scoped_lock lock(mutex_);
    results_[key] = std::move(result);
}

}  // namespace gridlens::page_file
