#include "app/run/program.h"

#include "app/run/lessons.h"
#include "gpu/platform/files.h"
#include "gpu/platform/spare_folder.h"

namespace gridlens::run {
namespace {

/// Headers that a scene carries become files, in a folder named after their content.
std::filesystem::path folder_of_headers(const std::map<std::string, std::string>& headers) {
    const auto write_under = [&headers](const std::filesystem::path& parent) {
        auto folder = parent / "headers" / source::content_key({.defines = headers});
        for (const auto& [name, text] : headers) {
            std::error_code reported_by_the_write;
            std::filesystem::create_directories((folder / name).parent_path(), reported_by_the_write);
            write_file(folder / name, text);
        }
        return folder;
    };
    try {
        return write_under(cache_folder());
    } catch (const BadInput&) {
        return write_under(spare_folder());  // the cache is damaged or full
    }
}

}  // namespace

source::CompileInput with_headers(const scene::Scene& scene, source::CompileInput source) {
    if (!scene.headers.empty())
        source.include_folders.insert(source.include_folders.begin(), folder_of_headers(scene.headers));
    return source;
}

std::shared_ptr<const ptx::Program> compile_scene(const scene::Scene& scene, source::CompileInput source,
                                                  Control& control) {
    if (const auto ptx = precompiled_ptx(source::content_key(source))) return ptx::load_program(*ptx, source.text);
    source = with_headers(scene, std::move(source));
    return ptx::load_program(compile::to_ptx(source, cache_folder() / "ptx", control), source.text);
}

std::string optimised_ptx(const scene::Scene& scene, const source::CompileInput& source, Control& control) {
    if (const auto ptx = precompiled_ptx(source::optimised_key(source))) return std::string(*ptx);
    return compile::to_optimised_ptx(with_headers(scene, source), cache_folder() / "ptx", control);
}

ptx::Usage usage_of(std::string_view ptx, const std::string& entry, int capability, Control& control) {
    const auto ready = precompiled_ptx(source::usage_key(ptx, capability));
    const auto usage = ptx::usage_in(
        ready ? std::string(*ready) : compile::usage_report(ptx, capability, cache_folder() / "ptx", control), entry);
    if (!usage) throw Unsupported("The optimised compile does not have this kernel.");
    return *usage;
}

void add_registers(Job& job, const scene::Scene& scene, const source::CompileInput& source, Control& control) {
    for (Launch& launch : job.launches) {
        if (!ptx::may_lack_registers(job.program->module, launch.entry, launch.shape.block.count())) continue;
        try {
            const std::string ptx = optimised_ptx(scene, source, control);
            launch.registers = usage_of(ptx, launch.entry, ptx::modelled_capability, control).registers;
        } catch (const Error&) {
            return;
        }
    }
}

}  // namespace gridlens::run
