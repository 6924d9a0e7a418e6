#include "gpu/capture/server/modules.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "gpu/base/text.h"
#include "gpu/capture/format/link.h"
#include "gpu/launch/occupancy.h"
#include "gpu/ptx/libraries.h"
#include "gpu/ptx/names.h"
#include "gpu/ptx/parse.h"
#include "gpu/sim/memory.h"

namespace gridlens::capture {
namespace {

/// The PTX is in there as it is, up to a zero byte.
std::string ptx_in(const std::string& fatbin) {
    const std::size_t start = fatbin.find("\n.version ");
    if (start == std::string::npos) throw Unsupported("nvcc has put no readable PTX into the program.");
    return fatbin.substr(start, fatbin.find('\0', start) - start);
}

/// Finds which file each kernel is in, and its parameters' types.
void survey(Module& module, SourceMap& sources) {
    const std::vector<std::string>& texts = module.texts;
    for (std::size_t text = 0; text < texts.size(); ++text) {
        const ptx::Module part = ptx::parse(texts[text], {});
        module.types.read(part);
        std::map<u32, u32> files;
        for (const auto& [ptx_file, path] : part.files) {
            const auto file = sources.file_of(path);
            if (!file) continue;
            files[ptx_file] = *file;
            module.ptx_files.try_emplace(*file, texts.size()).first->second[text] = ptx_file;
        }
        for (const ptx::Function& function : part.functions) {
            if (!function.is_kernel) continue;
            for (const ptx::Instruction& instruction : function.all<ptx::Instruction>()) {
                if (!files.contains(instruction.location.file)) continue;
                module.files.try_emplace(function.name, files[instruction.location.file]);
                break;
            }
        }
    }
    module.ptx_files.try_emplace(0, texts.size());
}

std::size_t variable_number(const ptx::Program& program, const std::string& name) {
    const std::vector<ptx::Variable>& variables = program.module.variables;
    const auto found = std::ranges::find(variables, name, &ptx::Variable::name);
    if (found == variables.end()) throw Unsupported(fmt::format("The program's PTX lacks its variable {}.", name));
    return found - variables.begin();
}

/// A capture may be handed on, and only the files' numbers matter from here on.
void drop_folders(std::string& ptx) {
    constexpr std::string_view directive = ".file\t";
    for (std::size_t at = 0; (at = ptx.find(directive, at)) != std::string::npos; at += directive.size()) {
        const std::size_t end = ptx.find('\n', at), open = ptx.find('"', at), slash = ptx.rfind('/', end);
        if (open < slash && slash < end) ptx.erase(open + 1, slash - open);
    }
}

u32 largest_block(const ptx::Program& program, const std::string& entry) {
    const auto runs = [&](u32 threads) { return !refusal_of({entry, {.block = {threads}}}, program); };
    return runs(1024) ? 1024 : *std::ranges::partition_point(std::views::iota(1U, 1025U), runs) - 1;
}

}  // namespace

std::size_t Modules::unit_for_file(Module& module, u32 file) {
    if (const auto known = module.units.find(file); known != module.units.end()) return known->second;
    const std::vector<u32>& ptx_files = module.ptx_files.at(file);
    units_.push_back(
        {module.number, file, ptx_files, link_program(module.texts, ptx_files, sources_.files()[file].text)});
    return module.units[file] = units_.size() - 1;
}

Allocation& Modules::allocate_variable(const Symbol& symbol, MemoryKind kind, std::shared_ptr<const Store> value) {
    const auto all = std::make_shared<ByteSet>(value->bytes(), true);
    return allocations_.add({.kind = kind,
                             .bytes = all->size(),
                             .host_name = ptx::source_name(symbol.name),
                             .module = symbol.module,
                             .contents = std::move(value),
                             .set = all,
                             .touched = all});
}

void Modules::load(Module& module) {
    if (!module.units.empty()) return;
    survey(module, sources_);
    const auto program = units_[unit_for_file(module, module.files.empty() ? 0 : module.files.begin()->second)].program;
    module.variables = sim::initial_memory({.program = program});
    for (auto& [address, symbol] : symbols_) {
        if (symbol.module != module.number) continue;
        const std::size_t variable = variable_number(*program, symbol.name);
        // A managed variable has had its memory since before main().
        if (symbol.allocation == nullptr)
            symbol.allocation = &allocate_variable(symbol, MemoryKind::Variable, module.variables[variable]);
        symbol.allocation->variable = variable;
        module.named_variables.push_back(symbol.allocation);
    }
}

/// The program needs a managed variable's address at once, when relocatable code may still be to come. So its size and
/// first value are taken from its own file's PTX, and its place in the module when that is loaded.
u64 Modules::add_managed(const Module& module, const std::string& name) {
    const std::size_t number = module.number;
    for (const auto& [address, symbol] : symbols_) {
        if (symbol.module == number && symbol.name == name && symbol.allocation != nullptr) return address;
    }
    const std::array<u32, 1> no_file = {};
    const auto program = link_program({&module.texts.back(), 1}, no_file, {});
    const auto value = sim::initial_memory({.program = program})[variable_number(*program, name)];
    Allocation& allocation = allocate_variable({number, name}, MemoryKind::Managed, value);
    if (!child_.map({allocation.address, allocation.bytes}))
        throw Unsupported("There is no room for a managed variable.");
    child_.write(allocation.address, value->cells<std::byte>());
    symbols_[allocation.address] = {number, name, &allocation};
    return allocation.address;
}

const Module& Modules::module_at(u64 handle) const {
    if (handle - 1 >= modules_.size()) throw Unsupported("The program has overwritten the runtime's memory.");
    return modules_[handle - 1];
}

Kernel& Modules::kernel_at(u64 function) {
    if (function == 0) throw CallFailed{CudaError::InvalidDeviceFunction, "The kernel is a null pointer."};
    if (const auto found = kernels_.find(function); found != kernels_.end()) return found->second;
    throw CallFailed{CudaError::InvalidResourceHandle, "That is not a __global__ function."};
}

std::size_t Modules::unit_of(const Kernel& kernel) {
    Module& module = module_of(kernel);
    load(module);
    const auto file = module.files.find(kernel.entry);
    const std::size_t unit = unit_for_file(module, file == module.files.end() ? 0 : file->second);
    if (units_[unit].program->module.find_function(kernel.entry) != nullptr) return unit;
    throw CallFailed{CudaError::InvalidDeviceFunction, "The kernel is not in the program's device code."};
}

std::optional<ptx::Usage> Modules::usage_of(const Kernel& kernel) const {
    // That build takes long with Thrust, and a library knows what fits.
    if (ptx::is_library_kernel(kernel.entry)) return std::nullopt;
    return executable_.usage_of(kernel.entry, child_.control());
}

void Modules::move_into(Capture& capture) {
    for (Module& module : modules_) {
        std::ranges::for_each(module.texts, drop_folders);
        capture.code.push_back(std::move(module.texts));
    }
    capture.units = std::move(units_);
}

void Modules::reset_variables() {
    for (Module& module : modules_) {
        if (module.units.empty()) continue;
        module.variables = sim::initial_memory({.program = units_[module.units.begin()->second].program});
        module.unset.clear();
        for (Allocation* allocation : module.named_variables) {
            allocation->unset.reset();
            allocation->contents = module.variables[allocation->variable];
            if (allocation->on_host()) child_.write(allocation->address, allocation->contents->cells<std::byte>());
        }
    }
}

Values Modules::serve(const AddCode& ask) {
    auto module = ask.relocatable ? std::ranges::find(modules_, true, &Module::relocatable) : modules_.end();
    // A constructor may have used the code so far, and then the rest cannot join it.
    if (module != modules_.end() && !module->units.empty())
        throw Unsupported("The program uses the GPU before main(), while some of its files are not yet registered.");
    const auto number = static_cast<u64>(module - modules_.begin());
    if (module == modules_.end()) modules_.emplace_back(number, ask.relocatable);
    modules_[number].texts.push_back(ptx_in(child_.read_text(ask.fatbin)));
    return {number + 1};  // the program takes 0 for no handle
}

Values Modules::serve(const AddKernel& ask) {
    kernels_[ask.function] = {module_at(ask.module).number, child_.read_text(ask.name)};
    return {};
}

Values Modules::serve(const AddVariable& ask) {
    const std::string name = child_.read_text(ask.name);
    if (ask.managed) return {add_managed(module_at(ask.module), name)};
    symbols_[ask.symbol] = {module_at(ask.module).number, name};
    return {};
}

Values Modules::serve(const FindSymbol& ask) {
    const auto found = symbols_.find(ask.symbol);
    if (found == symbols_.end()) {
        throw CallFailed{CudaError::InvalidSymbol,
                         "That is not a __device__ or __constant__ variable. Pass the variable itself: not its name in "
                         "quotes, its address or a pointer from cudaMalloc."};
    }
    load(modules_[found->second.module]);
    return {found->second.allocation->address, found->second.allocation->bytes};
}

Values Modules::serve(const FindKernel& ask) {
    const Kernel& kernel = kernel_at(ask.function);
    const ptx::Program& program = *unit(unit_of(kernel)).program;
    const u64 fixed = ptx::static_shared_bytes(program.module, *program.module.find_function(kernel.entry));
    constexpr ptx::Usage usual = {.registers = 32};
    const ptx::Usage usage = ask.with_usage ? usage_of(kernel).value_or(usual) : usual;
    u64 constant_bytes = 0;
    for (const ptx::Variable& variable : program.module.variables)
        constant_bytes += variable.space == ptx::Space::Const ? variable.bytes() : 0;
    return {fixed,
            kernel.allowed_shared.value_or(default_shared_bytes - std::min<u64>(fixed, default_shared_bytes)),
            std::min(largest_block(program, kernel.entry), block_limit_for(usage.registers)),
            usage.registers,
            usage.local_bytes,
            constant_bytes,
            static_cast<u64>(kernel.carveout),
            std::strtoull(program.module.target.c_str() + std::min<std::size_t>(program.module.target.size(), 3),
                          nullptr, 10)};
}

Values Modules::serve(const FindOccupancy& ask) {
    const Values facts = serve(FindKernel{ask.function, true});
    if (ask.threads <= 0) refuse_value("A block needs at least one thread.");
    const auto threads = static_cast<u32>(ask.threads);
    if (threads > facts[FindKernel::LargestBlock] || ask.shared_bytes > facts[FindKernel::MostDynamicShared])
        return {0};
    const u64 shared = facts[FindKernel::StaticShared] + ask.shared_bytes;
    const auto registers = static_cast<u32>(facts[FindKernel::Registers]);
    return {sm_resources(SmLimits{}, threads, registers, shared).resident_blocks()};
}

Values Modules::serve(const AllowShared& ask) {
    if (serve(FindKernel{ask.function})[FindKernel::StaticShared] + ask.bytes > opt_in_shared_bytes)
        refuse_value("A block can have at most {} bytes of shared memory.", grouped(opt_in_shared_bytes));
    kernel_at(ask.function).allowed_shared = ask.bytes;
    return {};
}

Values Modules::serve(const PreferCarveout& ask) {
    Kernel& kernel = kernel_at(ask.function);
    if (ask.percent < -1 || ask.percent > 100)
        refuse_value("The carveout is a percentage from 0 to 100, or -1 for the default.");
    kernel.carveout = ask.percent;
    return {};
}

}  // namespace gridlens::capture
