#include "gpu/compile/executable.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "gpu/base/text.h"
#include "gpu/base/utf8.h"
#include "gpu/compile/failure.h"
#include "gpu/platform/files.h"
#include "gpu/platform/text_encoding.h"
#include "gpu/source/tokens.h"

namespace gridlens::compile {
namespace fs = std::filesystem;
namespace {

constexpr const char* program_name = "gridlens_program";
constexpr const char* runtime_name = "gridlens_runtime.a";

/// A profiler is told nothing, so a program that brackets its work with these runs as it is.
constexpr std::string_view profiler_header =
    "#pragma once\n#include <cuda_runtime_api.h>\n"
    "static inline cudaError_t cudaProfilerStart(void) { return cudaSuccess; }\n"
    "static inline cudaError_t cudaProfilerStop(void) { return cudaSuccess; }\n";

bool mentions(std::string_view text, std::string_view word) { return text.find(word) != std::string_view::npos; }

std::string_view language_of(const SourceFile& source) {
    const std::string extension = extension_of(source.name);
    if (mentions(source.text, "<<<") || mentions(source.text, "__global__")) return "cu";
    if (extension == ".c") return "c";
    return extension == ".cpp" || extension == ".cc" || extension == ".cxx" ? "cpp" : "cu";
}

/// For an older GPU, a tile of several warps compiles, but needs memory that the program must supply.
bool has_wide_tiles(const SourceFile& source) {
    return std::ranges::any_of(std::array{64, 128, 256, 512}, [&source](int threads) {
        return mentions(source.text, fmt::format("tiled_partition<{}>", threads));
    });
}

/// What a #line directive calls the source: its own name, if that passes through every tool unchanged.
std::string line_name(const SourceFile& source, std::size_t number) {
    const bool plain =
        std::ranges::all_of(source.name, [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; });
    return plain && !source.name.empty() ? source.name : fmt::format("gridlens_source_{}.cu", number);
}

/// Each source's folder has that source's number, so one without is given a folder that cannot exist.
/// The text only tells the build folder which headers there are.
source::CompileInput shared_part(const Project& project) {
    source::CompileInput shared = {.defines = project.defines};
    for (const SourceFile& source : project.sources) {
        shared.text += source.text + '\n';
        shared.include_folders.push_back(source.folder.empty() ? "/proc/none" : source.folder);
    }
    std::ranges::copy(project.include_folders, std::back_inserter(shared.include_folders));
    return shared;
}

/// The function that a device link would have supplied for this object, whose name holds a hash of the source.
std::string registration_in(const std::string& object) {
    const auto start = std::ranges::search(object, std::string_view("__cudaRegisterLinkedBinary")).begin();
    const auto is_in_name = [](char c) { return is_ascii(c) && source::is_name_character(c); };
    return {start, std::find_if_not(start, object.end(), is_in_name)};
}

std::vector<std::string> joined(std::vector<std::string> first, const std::vector<std::string>& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

}  // namespace

Executable::Executable(Project project, const Runtime& runtime, Control& control)
    : project_(std::move(project)), folder_(shared_part(project_), project_.access) {
    std::ofstream(folder_.path() / runtime_name, std::ios::binary) << runtime.library;
    folder_.add("cuda_profiler_api.h", profiler_header);
    const bool relocatable = std::ranges::count(project_.sources, "cu", language_of) > 1;
    // Files may call each other's device functions, or each have a __constant__ of one name, but not both.
    try {
        build(relocatable, runtime, control);
    } catch (const source::CompileError& error) {
        if (!relocatable || !mentions(error.what(), "multiple definition")) throw;
        build(false, runtime, control);
    }
}

void Executable::require_success(const ProcessResult& result) const {
    if (result.status == 0) return;
    std::string messages = folder_.in_users_names(trimmed(result.output));
    NamedTexts texts;
    for (std::size_t number = 0; number < project_.sources.size(); ++number) {
        const SourceFile& source = project_.sources[number];
        texts.emplace_back(source.name, source.text);
        const std::string stem = fmt::format("gridlens_source_{}.", number);
        for (std::size_t at = 0; (at = messages.find(stem, at)) != std::string::npos; at += source.name.size())
            messages.replace(at, messages.find_first_not_of("cupo", at + stem.size()) - at, source.name);
    }
    folder_.refuse(messages.empty() ? fmt::format("nvcc ended with status {}.", result.status) : messages, texts);
}

void Executable::build(bool relocatable, const Runtime& runtime, Control& control) {
    device_sources_.clear();
    std::vector<std::string> link = {"-cudart=none", "--cudadevrt=none", "--no-device-link", "-o", program_name};
    // Unused functions are dropped, so that what they call need not exist. Fixed addresses suit the line table.
    link.insert(link.end(), {"-Xcompiler=-no-pie,-pthread", "-Xlinker=--gc-sections"});
    for (std::size_t number = 0; number < project_.sources.size(); ++number) {
        const SourceFile& source = project_.sources[number];
        const std::string file = fmt::format("gridlens_source_{}.{}", number, language_of(source));
        const std::string object = fmt::format("gridlens_source_{}.o", number);
        folder_.add(file, fmt::format("#line 1 \"{}\"\n{}", line_name(source, number), source.text));
        std::vector<std::string> options = joined(folder_.include_options(number), {"-I.", "--extended-lambda", file});
        if (project_.relaxed_constexpr) options.emplace_back("--expt-relaxed-constexpr");
        if (mentions(source.text, "<omp.h>")) {
            for (auto* list : {&options, &link}) list->emplace_back("-Xcompiler=-fopenmp");
        }
        options.emplace_back(has_wide_tiles(source) ? "-arch=compute_90" : "-arch=compute_75");
        std::vector<std::string> debug = {"-G", "--no-compress", "-c", "-o", object};
        debug.push_back(fmt::format("-Xcompiler=-gdwarf-4,-g1,-gz=none,-ffunction-sections,{}", runtime.host_options));
        if (relocatable) debug.emplace_back("-rdc=true");
        try {
            require_success(folder_.compile(nvcc(), joined(options, debug), control, line_name(source, number)));
        } catch (const source::CompileError& error) {
            // Intrinsics such as __reduce_add_sync exist only for newer GPUs.
            if (!mentions(error.what(), "identifier \"__")) throw;
            options.back() = "-arch=compute_90";
            require_success(folder_.compile(nvcc(), joined(options, debug), control, line_name(source, number)));
        }
        const std::string code = read_file(folder_.path() / object);
        if (language_of(source) == "cu") {
            DeviceSource& device = device_sources_.emplace_back(DeviceSource{std::move(options)});
            if (may_exceed_memory_limits(code)) throw_if_past_memory_limits(report_on(device, control), source.name);
        }
        link.push_back(object);
        const std::string registration = relocatable ? registration_in(code) : "";
        if (!registration.empty())
            link.push_back(fmt::format("-Xlinker=--defsym={}={}", registration, linked_code_hook));
    }
    link.push_back(fmt::format("-Xlinker=--undefined={}", linked_code_hook));
    link.insert(link.end(), {runtime_name, fmt::format("-Xlinker={}", runtime.link_options)});
    require_success(folder_.run(nvcc(), link, control));
    fs::permissions(path(), fs::perms::owner_all);  // a confined linker cannot
}

const std::string& Executable::report_on(DeviceSource& source, Control& control) const {
    if (source.report) return *source.report;
    const std::vector<std::string> options =
        joined(source.options, {"-cubin", fmt::format("-code=sm_{}", ptx::modelled_capability), "-Xptxas=-v"});
    std::string report = folder_.run(nvcc(), options, control).output;
    if (mentions(report, "Unresolved extern"))
        report = folder_.run(nvcc(), joined(options, {"-rdc=true"}), control).output;
    return source.report.emplace(std::move(report));
}

std::optional<ptx::Usage> Executable::usage_of(std::string_view entry, Control& control) const {
    const std::scoped_lock lock(reports_mutex_);
    // Relocatable code puts a prefix before a static kernel's name.
    const std::size_t prefix = entry.starts_with("__nv_static_") ? entry.find("__Z") + 1 : 0;
    std::optional<ptx::Usage> least;  // two files may each have a static kernel of one name
    for (DeviceSource& source : device_sources_) {
        for (const std::string_view name : {entry, entry.substr(prefix)}) {
            const std::optional<ptx::Usage> usage = ptx::usage_in(report_on(source, control), name);
            if (usage && (!least || usage->registers < least->registers)) least = usage;
        }
    }
    return least;
}

fs::path Executable::path() const { return folder_.path() / program_name; }

std::optional<SourceFile> Executable::users_file(std::string_view path) const {
    const fs::path absolute = (folder_.path() / path).lexically_normal();
    for (std::size_t number = 0; number < project_.sources.size(); ++number) {
        const SourceFile& source = project_.sources[number];
        if (absolute == (folder_.path() / line_name(source, number)).lexically_normal()) return source;
    }
    const auto header = folder_.users_header(path);
    if (std::error_code ignored; !header || !fs::is_regular_file(*header, ignored)) return std::nullopt;
    return SourceFile{header->filename().string(), decode_text(read_file(*header)), header->parent_path()};
}

}  // namespace gridlens::compile
