#include "gpu/compile/nvcc_flags.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "gpu/base/error.h"
#include "gpu/base/text.h"
#include "gpu/ptx/usage.h"

namespace gridlens::compile {
namespace {

/// `list` has a space between its words. A word that ends in * stands for all that start as it does.
bool is_among(std::string_view word, std::string_view list) {
    return std::ranges::any_of(split(list, ' '), [word](std::string_view each) {
        return each.ends_with('*') ? word.starts_with(each.substr(0, each.size() - 1)) : word == each;
    });
}

/// Whether the word means nothing to a shell, and is no list or path.
bool is_plain_word(std::string_view word) {
    constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_+-.=";
    return !word.empty() && word.find_first_not_of(plain) == std::string_view::npos;
}

bool is_small_number(std::string_view word) {
    return !word.empty() && word.size() <= 3 && word.find_first_not_of("0123456789") == std::string_view::npos;
}

/// nvcc takes commas or spaces between the items of a list.
std::vector<std::string> items_of(std::string list) {
    std::ranges::replace_if(list, [](char c) { return c == ',' || c == '"'; }, ' ');
    std::vector<std::string> items = split(list, ' ');
    std::erase(items, "");
    return items;
}

[[noreturn]] void refuse_flag_value(const NvccFlag& flag, std::string_view wanted) {
    throw BadInput(fmt::format("{} cannot be {:?}: it takes {}.", flag.name, flag.value, wanted));
}

void ignore_flag(const NvccFlag& /*flag*/, BuildFlags& /*flags*/) {}

void refuse_other_output(const NvccFlag& flag, BuildFlags& /*flags*/) {
    throw BadInput(fmt::format("{} makes nvcc write something that is not a program. Leave it out.", flag.name));
}

void set_level(const NvccFlag& flag, BuildFlags& flags) {
    if (!is_small_number(flag.value)) refuse_flag_value(flag, "a level from 0 to 3");
    flags.host_options.push_back("-O" + flag.value);
}

void set_standard(const NvccFlag& flag, BuildFlags& flags) {
    if (!is_among(flag.value, "c++03 c++11 c++14 c++17 c++20"))
        refuse_flag_value(flag, "c++03, c++11, c++14, c++17 or c++20");
    flags.standard = std::stoi(flag.value.substr(3));
}

// architecture = ("sm_" | "compute_") number ["a" | "f"] | "native" | "all" | "all-major"
void add_architecture(const NvccFlag& flag, std::string_view word, BuildFlags& flags) {
    int capability = ptx::modelled_capability;
    if (!is_among(word, "native all all-major")) {
        std::string_view number = word.substr(word.find('_') + 1);
        if (number.ends_with('a') || number.ends_with('f')) number.remove_suffix(1);
        if (!is_among(word, "sm_* compute_*") || !is_small_number(number))
            refuse_flag_value(flag, "a GPU such as sm_80, compute_80 or native");
        capability = std::stoi(std::string(number));
    }
    flags.capability = std::max(flags.capability.value_or(0), capability);
}

void set_architecture(const NvccFlag& flag, BuildFlags& flags) { add_architecture(flag, flag.value, flags); }

void add_generated_code(const NvccFlag& flag, BuildFlags& flags) {
    const std::vector<std::string> items = items_of(flag.value);
    const auto architecture = std::ranges::find_if(items, [](const auto& item) { return item.starts_with("arch="); });
    if (architecture == items.end()) refuse_flag_value(flag, "a pair such as arch=compute_80,code=sm_80");
    add_architecture(flag, architecture->substr(5), flags);
}

void add_libraries(const NvccFlag& flag, BuildFlags& flags) {
    // The stand-in runtime takes the place of these, or a call into one is refused by name.
    constexpr std::string_view replaced_libraries =
        "cuda cudart* cudadevrt culibos cublas* cufft* curand* cusparse* cusolver* cudnn* cutensor* nccl* npp* nvrtc* "
        "nvjpeg* nvToolsExt nvtx3interop nvidia-ml GL GLU GLEW glut glfw* OpenGL mpi mpi_cxx";
    for (const std::string& name : items_of(flag.value)) {
        if (!is_plain_word(name)) refuse_flag_value(flag, "the name of a library, as in -lm");
        if (!is_among(name, replaced_libraries)) flags.libraries.push_back(name);
    }
}

void add_library_folder(const NvccFlag& flag, BuildFlags& flags) { flags.library_folders.emplace_back(flag.value); }

constexpr std::string_view passed_host_options =
    "-O -O0 -O1 -O2 -O3 -Os -Og -Ofast -fopenmp -fopenmp-simd -pthread -ffast-math -funroll-loops -fpermissive "
    "-fsigned-char -funsigned-char -ffp-contract=* -march=* -mtune=* -mavx* -msse* -mssse3 -mfma -mf16c -mbmi* "
    "-mpopcnt -mcmodel=medium";
/// They change warnings or debug information, or ask for what the build does anyway.
constexpr std::string_view ignored_host_options =
    "-W* -w -g* -pedantic* -pipe -m64 -rdynamic -fPIC -fpic -fPIE -fpie -fexceptions -fwrapv -fno-strict-aliasing "
    "-fno-omit-frame-pointer -ftree-vectorize -fdiagnostics-* -fmessage-length=* -fvisibility=*";

void add_host_options(const NvccFlag& flag, BuildFlags& flags) {
    for (const std::string& option : items_of(flag.value)) {
        if (is_plain_word(option) && is_among(option, passed_host_options)) {
            flags.host_options.push_back(option);
        } else if (option.starts_with("-std=")) {
            set_standard({"-std", option.substr(5)}, flags);
        } else if (option.starts_with("-l")) {
            add_libraries({"-l", option.substr(2)}, flags);
        } else if (!is_among(option, ignored_host_options) || is_among(option, "-Wl -Wp -Wa")) {
            throw BadInput(
                fmt::format("Gridlens does not pass {:?} to the host compiler. It takes only the usual options for "
                            "optimisation, warnings and OpenMP.",
                            option));
        }
    }
}

void check_linker_options(const NvccFlag& flag, BuildFlags& /*flags*/) {
    if (!is_among(flag.value, "-rpath* --rpath* /* --as-needed --no-as-needed"))
        refuse_flag_value(flag, "only -rpath and --as-needed here. Name libraries with -l and -L");
}

void pass_switch(const NvccFlag& flag, BuildFlags& flags) { flags.device_options.push_back(flag.name); }

void pass_truth(const NvccFlag& flag, BuildFlags& flags) {
    if (!is_among(flag.value, "true false")) refuse_flag_value(flag, "true or false");
    flags.device_options.push_back(flag.name + '=' + flag.value);
}

void pass_number(const NvccFlag& flag, BuildFlags& flags) {
    if (!is_small_number(flag.value)) refuse_flag_value(flag, "a number up to 255");
    flags.device_options.push_back(flag.name + '=' + flag.value);
}

void set_default_stream(const NvccFlag& flag, BuildFlags& flags) {
    if (!is_among(flag.value, "legacy null per-thread")) refuse_flag_value(flag, "legacy or per-thread");
    flags.per_thread_streams = flag.value == "per-thread";
}

void set_language(const NvccFlag& flag, BuildFlags& flags) {
    if (!is_among(flag.value, "cu c c++")) refuse_flag_value(flag, "cu, c or c++");
    flags.all_cuda = flag.value == "cu";
}

void set_output(const NvccFlag& flag, BuildFlags& flags) { flags.output_name = flag.value; }

enum class Takes : u8 {
    Nothing,
    Value,        ///< after = or as the next word
    JoinedValue,  ///< also straight after the flag's one letter, as in -O3
};

struct FlagRow {
    std::string_view names;  ///< with spaces between; the first is the usual one
    Takes takes;
    void (*apply)(const NvccFlag&, BuildFlags&);
    bool are_synonyms = true;
};

constexpr auto flag_rows = std::to_array<FlagRow>(
    {{"-I --include-path -isystem --system-include", Takes::JoinedValue, ignore_flag},
     {"-D --define-macro", Takes::JoinedValue, ignore_flag},
     {"-O --optimize", Takes::JoinedValue, set_level},
     {"-l --library", Takes::JoinedValue, add_libraries},
     {"-L --library-path", Takes::JoinedValue, add_library_folder},
     {"-x", Takes::JoinedValue, set_language},
     {"-t --threads", Takes::Value, ignore_flag},
     {"-o --output-file", Takes::Value, set_output},
     {"-std", Takes::Value, set_standard},
     {"-arch --gpu-architecture", Takes::Value, set_architecture},
     {"-gencode --generate-code", Takes::Value, add_generated_code},
     {"-Xcompiler --compiler-options", Takes::Value, add_host_options},
     {"-Xlinker --linker-options", Takes::Value, check_linker_options},
     {"--default-stream", Takes::Value, set_default_stream},
     {"--use_fast_math", Takes::Nothing, pass_switch},
     {"--expt-relaxed-constexpr", Takes::Nothing, pass_switch},
     {"-maxrregcount", Takes::Value, pass_number},
     {"-ftz -prec-div -prec-sqrt -fmad", Takes::Value, pass_truth, false},
     // Gridlens chooses its own compiler, runtime, debug information and way of linking, and shows no warnings.
     {"-code --gpu-code -rdc --relocatable-device-code -ccbin --compiler-bindir -cudart -Xptxas --ptxas-options "
      "-Xnvlink -Xcudafe -Xfatbin -Werror -diag-suppress -dopt --keep-dir --machine",
      Takes::Value, ignore_flag, false},
     {"-g --debug -G --device-debug -lineinfo --generate-line-info -src-in-ptx -m64 -w --disable-warnings -v --verbose "
      "-c --compile -dc --device-c -dlink -dlto -run --keep -res-usage --resource-usage --extended-lambda "
      "--expt-extended-lambda --extra-device-vectorization -restrict -allow-unsupported-compiler "
      "-forward-unknown-to-host-compiler -Wno-deprecated-gpu-targets -Wno-deprecated-declarations -Wreorder",
      Takes::Nothing, ignore_flag, false},
     {"-ptx -cubin -fatbin -E -M -shared -lib", Takes::Nothing, refuse_other_output, false}});

std::string_view without_dashes(std::string_view word) {
    return word.substr(std::min(word.find_first_not_of('-'), word.size()));
}

/// The row that has the name, with one dash or two, and the name's usual spelling. The row is null if there is none.
std::pair<const FlagRow*, std::string> row_named(std::string_view name) {
    for (const FlagRow& row : flag_rows) {
        const std::vector<std::string> names = split(row.names, ' ');
        const auto found = std::ranges::find(names, without_dashes(name), without_dashes);
        if (found != names.end()) return {&row, row.are_synonyms ? names[0] : *found};
    }
    return {};
}

}  // namespace

std::optional<NvccFlag> take_nvcc_flag(std::span<const std::string>& words) {
    const std::string& word = words.front();
    if (!word.starts_with('-')) return std::nullopt;
    const std::size_t sign = word.find('=');
    std::optional<NvccFlag> flag;
    if (const auto [row, name] = row_named(word.substr(0, sign)); row != nullptr) {
        const bool takes_next = row->takes != Takes::Nothing && sign == std::string::npos;
        if (row->takes == Takes::Nothing && sign != std::string::npos)
            throw BadInput(fmt::format("{} takes no value.", name));
        if (takes_next && words.size() < 2) throw BadInput(fmt::format("{} needs a value after it.", word));
        flag = {name, takes_next ? words[1] : sign == std::string::npos ? "" : word.substr(sign + 1)};
        if (takes_next) words = words.subspan(1);
    } else if (is_among(word, passed_host_options) || is_among(word, ignored_host_options)) {
        // Makefiles that were written for a wrapper of nvcc give these without -Xcompiler. -g* would hide a typo.
        if (!word.starts_with("-g")) flag = {"-Xcompiler", word};
    } else if (const auto [short_row, letter] = row_named(word.substr(0, 2));
               short_row != nullptr && short_row->takes == Takes::JoinedValue) {
        flag = {letter, word.substr(2)};
    }
    if (flag) words = words.subspan(1);
    return flag;
}

void apply(const NvccFlag& flag, BuildFlags& flags) {
    const auto [row, name] = row_named(flag.name);
    if (row == nullptr) throw BadInput(fmt::format("Gridlens knows no flag {:?} of nvcc.", flag.name));
    row->apply({name, flag.value}, flags);
}

std::vector<std::string> nvcc_flag_names() {
    std::vector<std::string> names;
    for (const FlagRow& row : flag_rows) std::ranges::move(split(row.names, ' '), std::back_inserter(names));
    return names;
}

}  // namespace gridlens::compile
