#include "gpu/compile/executable.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <fstream>
#include <utility>

#include "gpu/base/text.h"
#include "gpu/base/utf8.h"
#include "gpu/compile/capability.h"
#include "gpu/compile/failure.h"
#include "gpu/platform/files.h"
#include "gpu/platform/text_encoding.h"
#include "gpu/source/tokens.h"

namespace gridlens::compile {
namespace fs = std::filesystem;
namespace {

constexpr const char* program_name = "gridlens_program";
constexpr const char* runtime_name = "gridlens_runtime.a";

/// A compiler from conda does not look where the system's packages put their files. These come after its own.
constexpr std::array system_include_folders = {"/usr/local/include", "/usr/include/x86_64-linux-gnu", "/usr/include"};
constexpr std::array system_library_folders = {"/usr/local/lib", "/usr/lib/x86_64-linux-gnu", "/usr/lib64", "/usr/lib"};

std::string object_name(std::size_t number) { return fmt::format("gridlens_source_{}.o", number); }

bool mentions(std::string_view text, std::string_view word) { return text.find(word) != std::string_view::npos; }

std::string_view language_of(const SourceFile& source, const BuildFlags& flags) {
    const std::string extension = extension_of(source.name);
    if (flags.all_cuda || mentions(source.text, "<<<") || mentions(source.text, "__global__")) return "cu";
    if (extension == ".c") return "c";
    return extension == ".cpp" || extension == ".cc" || extension == ".cxx" ? "cpp" : "cu";
}

/// The newest GPU that is no newer than the one asked for, among those whose instructions the simulator knows.
std::string architecture_option(std::optional<int> wanted) {
    int capability = oldest_capability;
    for (const int known : {80, 86, 89, ptx::modelled_capability}) {
        if (known <= wanted.value_or(0)) capability = known;
    }
    return fmt::format("-arch=compute_{}", capability);
}

/// With commas between them.
std::string host_options_of(const Project& project) {
    std::vector<std::string> options = project.flags.host_options;
    options.emplace_back("-pthread");
    const auto has_openmp = [](const SourceFile& source) { return mentions(source.text, "<omp.h>"); };
    if (std::ranges::any_of(project.sources, has_openmp)) options.emplace_back("-fopenmp");
    return fmt::to_string(fmt::join(options, ","));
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
    source::CompileInput shared = {.defines = project.defines, .headers = project.headers};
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
    for (const auto& [name, text] : runtime.headers) folder_.add(name, text);
    const auto is_cuda = [this](const SourceFile& source) { return language_of(source, project_.flags) == "cu"; };
    const bool relocatable = std::ranges::count_if(project_.sources, is_cuda) > 1;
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

std::string Executable::compile_source(std::size_t number, bool relocatable, const Runtime& runtime, Control& control) {
    const SourceFile& source = project_.sources[number];
    const BuildFlags& flags = project_.flags;
    const std::string_view language = language_of(source, flags);
    const std::string file = fmt::format("gridlens_source_{}.{}", number, language);
    folder_.add(file, fmt::format("#line 1 \"{}\"\n{}", line_name(source, number), source.text));
    std::vector<std::string> options = joined(folder_.include_options(number), {"-I.", "--extended-lambda", file});
    if (!runtime.first_header.empty()) options.insert(options.end(), {"-include", runtime.first_header});
    if (flags.standard && language != "c") options.push_back(fmt::format("-std=c++{:02}", *flags.standard));
    for (const char* folder : system_include_folders) options.push_back(fmt::format("-Xcompiler=-idirafter{}", folder));
    // The user's level comes later, and so wins.
    options.push_back(fmt::format("-Xcompiler=-O2,{},{}", runtime.host_options, host_options_of(project_)));
    options = joined(std::move(options), flags.device_options);
    options.push_back(architecture_option(has_wide_tiles(source.text) ? ptx::modelled_capability : flags.capability));
    std::vector<std::string> debug = {"-G", "--no-compress", "-c", "-o", object_name(number)};
    debug.emplace_back("-Xcompiler=-gdwarf-4,-g1,-gz=none,-ffunction-sections");
    if (relocatable) debug.emplace_back("-rdc=true");
    try {
        require_success(folder_.compile(nvcc(), joined(options, debug), control, line_name(source, number)));
    } catch (const source::CompileError& error) {
        // Intrinsics such as __reduce_add_sync exist only for newer GPUs.
        const std::string newest = architecture_option(ptx::modelled_capability);
        if (!mentions(error.what(), "identifier \"__") || std::exchange(options.back(), newest) == newest) throw;
        require_success(folder_.compile(nvcc(), joined(options, debug), control, line_name(source, number)));
    }
    std::string code = read_file(folder_.path() / object_name(number));
    if (language == "cu") {
        DeviceSource& device = device_sources_.emplace_back(DeviceSource{std::move(options)});
        if (may_exceed_memory_limits(code)) throw_if_past_memory_limits(report_on(device, control), source.name);
    }
    return code;
}

// The user's folders are linked under fixed names. A confined build still reads only what it could without them.
std::vector<std::string> Executable::library_options() const {
    std::vector<std::string> options = {"-ldl", "-lrt"};
    if (project_.flags.libraries.empty()) return options;
    for (const fs::path& folder : project_.flags.library_folders) {
        const fs::path link = folder_.path() / fmt::format("gridlens_libraries_{}", options.size());
        if (!fs::is_symlink(link)) fs::create_directory_symlink(fs::absolute(folder), link);
        options.push_back(fmt::format("-Xlinker=-L{0},-rpath={0}", link.string()));
    }
    for (const char* folder : system_library_folders) options.push_back(fmt::format("-Xlinker=-L{}", folder));
    for (const std::string& name : project_.flags.libraries) options.push_back("-l" + name);
    // The system's libraries may need a newer C library than the compiler's, and get it when they run.
    options.emplace_back("-Xlinker=--allow-shlib-undefined");
    return options;
}

void Executable::build(bool relocatable, const Runtime& runtime, Control& control) {
    device_sources_.clear();
    std::vector<std::string> link = {"-cudart=none", "--cudadevrt=none", "--no-device-link", "-o", program_name};
    // Unused functions are dropped, so that what they call need not exist. Fixed addresses suit the line table.
    link.insert(link.end(), {"-Xcompiler=-no-pie," + host_options_of(project_), "-Xlinker=--gc-sections"});
    for (std::size_t number = 0; number < project_.sources.size(); ++number) {
        const std::string code = compile_source(number, relocatable, runtime, control);
        link.push_back(object_name(number));
        const std::string registration = relocatable ? registration_in(code) : "";
        if (!registration.empty())
            link.push_back(fmt::format("-Xlinker=--defsym={}={}", registration, linked_code_hook));
    }
    link.push_back(fmt::format("-Xlinker=--undefined={}", linked_code_hook));
    link.insert(link.end(), {runtime_name, fmt::format("-Xlinker={}", runtime.link_options)});
    require_success(folder_.run(nvcc(), joined(std::move(link), library_options()), control));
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

std::string Executable::release_ptx(std::string_view entry, Control& control) const {
    constexpr const char* file = "gridlens_release.ptx";
    const std::scoped_lock lock(reports_mutex_);
    for (DeviceSource& source : device_sources_) {
        if (!source.release_ptx) {
            const int status = folder_.run(nvcc(), joined(source.options, {"-ptx", "-o", file}), control).status;
            source.release_ptx = status == 0 ? read_file(folder_.path() / file) : "";
        }
        if (mentions(*source.release_ptx, fmt::format(".entry {}(", entry))) return *source.release_ptx;
    }
    return {};
}

fs::path Executable::path() const { return folder_.path() / program_name; }

std::string Executable::name() const {
    if (!project_.flags.output_name.empty()) return "./" + fs::path(project_.flags.output_name).filename().string();
    const auto has_main = [](const SourceFile& source) { return source::has_name(source.text, "main"); };
    const auto first = std::ranges::find_if(project_.sources, has_main);
    return "./" + fs::path((first == project_.sources.end() ? project_.sources[0] : *first).name).stem().string();
}

bool Executable::calls_any(std::span<const char* const> functions) const {
    for (std::size_t number = 0; number < project_.sources.size(); ++number) {
        const std::string code = read_file(folder_.path() / object_name(number));
        const auto is_named = [&code](const char* function) { return mentions(code, std::string(function) + '\0'); };
        if (std::ranges::any_of(functions, is_named)) return true;
    }
    return false;
}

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
