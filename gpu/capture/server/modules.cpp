// The program's device code: registered before main(), and loaded when it is first used.
#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "gpu/base/text.h"
#include "gpu/capture/format/link.h"
#include "gpu/capture/server/session.h"
#include "gpu/launch/occupancy.h"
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
void survey(Session& session, std::size_t number) {
    Module& module = session.modules[number];
    const std::vector<std::string>& texts = session.capture.code[number];
    for (std::size_t text = 0; text < texts.size(); ++text) {
        const ptx::Module part = ptx::parse(texts[text], {});
        module.types.read(part);
        std::map<u32, u32> files;
        for (const auto& [ptx_file, path] : part.files) {
            const auto file = user_file(session, path);
            if (!file) continue;
            files[ptx_file] = *file;
            module.ptx_files.try_emplace(*file, texts.size()).first->second[text] = ptx_file;
        }
        for (const ptx::Function& function : part.functions) {
            if (!function.is_kernel) continue;
            for (const ptx::Statement& statement : function.body) {
                const auto* const instruction = std::get_if<ptx::Instruction>(&statement);
                if (instruction == nullptr || !files.contains(instruction->location.file)) continue;
                module.files.try_emplace(function.name, files[instruction->location.file]);
                break;
            }
        }
    }
    module.ptx_files.try_emplace(0, texts.size());
}

std::size_t unit_for_file(Session& session, std::size_t number, u32 file) {
    Module& module = session.modules[number];
    if (const auto known = module.units.find(file); known != module.units.end()) return known->second;
    Capture& capture = session.capture;
    const std::vector<u32>& ptx_files = module.ptx_files.at(file);
    capture.units.push_back(
        {number, file, ptx_files, link_program(capture.code[number], ptx_files, capture.files[file].text)});
    return module.units[file] = capture.units.size() - 1;
}

const CodeUnit& any_unit(Session& session, std::size_t number) {
    return session.capture.units[session.modules[number].units.begin()->second];
}

sim::Snapshot initial_values(Session& session, std::size_t number) {
    return sim::initial_memory({.program = any_unit(session, number).program});
}

std::size_t variable_number(const ptx::Program& program, const std::string& name) {
    const std::vector<ptx::Variable>& variables = program.module.variables;
    const auto found = std::ranges::find(variables, name, &ptx::Variable::name);
    if (found == variables.end()) throw Unsupported(fmt::format("The program's PTX lacks its variable {}.", name));
    return found - variables.begin();
}

Allocation& allocate_variable(Session& session, const Symbol& symbol, MemoryKind kind,
                              std::shared_ptr<const Store> value) {
    const auto all = std::make_shared<ByteSet>(value->bytes(), true);
    return session.allocations.add({.kind = kind,
                                    .bytes = all->size(),
                                    .host_name = ptx::source_name(symbol.name),
                                    .module = symbol.module,
                                    .contents = std::move(value),
                                    .set = all,
                                    .touched = all});
}

void load(Session& session, std::size_t number) {
    Module& module = session.modules[number];
    if (!module.units.empty()) return;
    survey(session, number);
    unit_for_file(session, number, module.files.empty() ? 0 : module.files.begin()->second);
    module.variables = initial_values(session, number);
    for (auto& [address, symbol] : session.symbols) {
        if (symbol.module != number) continue;
        const std::size_t variable = variable_number(*any_unit(session, number).program, symbol.name);
        // A managed variable has had its memory since before main().
        if (symbol.allocation == nullptr) {
            symbol.allocation = &allocate_variable(session, symbol, MemoryKind::Variable, module.variables[variable]);
        }
        symbol.allocation->variable = variable;
        module.named_variables.push_back(symbol.allocation);
    }
}

void send_contents(Session& session, const Allocation& allocation) {
    const auto bytes = allocation.contents->cells<std::byte>();
    session.child.write(allocation.address, bytes);
}

/// The program needs its address at once, when relocatable code may still be to come. So its size and first value
/// are taken from its own file's PTX, and its place in the module when that is loaded.
u64 add_managed(Session& session, std::size_t number, const std::string& name) {
    for (const auto& [address, symbol] : session.symbols) {
        if (symbol.module == number && symbol.name == name && symbol.allocation != nullptr) return address;
    }
    const std::array<u32, 1> no_file = {};
    const auto program = link_program({&session.capture.code[number].back(), 1}, no_file, {});
    const auto value = sim::initial_memory({.program = program})[variable_number(*program, name)];
    Allocation& allocation = allocate_variable(session, {number, name}, MemoryKind::Managed, value);
    if (!session.child.map({allocation.address, allocation.bytes}))
        throw Unsupported("There is no room for a managed variable.");
    send_contents(session, allocation);
    session.symbols[allocation.address] = {number, name, &allocation};
    return allocation.address;
}

u32 largest_block(const ptx::Program& program, const std::string& entry) {
    const auto runs = [&](u32 threads) { return !refusal_of({entry, {.block = {threads}}}, program); };
    return runs(1024) ? 1024 : *std::ranges::partition_point(std::views::iota(1U, 1025U), runs) - 1;
}

}  // namespace

std::optional<u32> user_file(Session& session, const std::string& path) {
    const auto [known, fresh] = session.user_files.try_emplace(path);
    if (!fresh) return known->second;
    if (const auto source = session.executable.users_file(path)) {
        std::vector<TextFile>& files = session.capture.files;
        const TextFile file = {source->name, source->text};
        known->second = static_cast<u32>(std::ranges::find(files, file) - files.begin());
        if (known->second == files.size()) files.push_back(file);
    }
    return known->second;
}

FileLine user_line(Session& session, const Callers& callers) {
    for (const u64 address : callers) {
        const LineTable::Row row = session.lines.find(address);
        if (row.line == 0) continue;
        if (const auto file = user_file(session, session.lines.file_name(row.file))) return {*file, row.line};
    }
    return {};
}

Kernel& find_kernel(Session& session, u64 function) {
    if (function == 0) throw CallFailed{CudaError::InvalidDeviceFunction, "The kernel is a null pointer."};
    const auto found = session.kernels.find(function);
    if (found == session.kernels.end())
        throw CallFailed{CudaError::InvalidResourceHandle, "That is not a __global__ function."};
    return found->second;
}

std::size_t unit_of(Session& session, const Kernel& kernel) {
    load(session, kernel.module);
    const auto& files = session.modules[kernel.module].files;
    const auto file = files.find(kernel.entry);
    const std::size_t unit = unit_for_file(session, kernel.module, file == files.end() ? 0 : file->second);
    if (session.capture.units[unit].program->module.find_function(kernel.entry) != nullptr) return unit;
    throw CallFailed{CudaError::InvalidDeviceFunction, "The kernel is not in the program's device code."};
}

void reset_variables(Session& session) {
    for (std::size_t number = 0; number < session.modules.size(); ++number) {
        Module& module = session.modules[number];
        if (module.units.empty()) continue;
        module.variables = initial_values(session, number);
        module.unset.clear();
        for (Allocation* allocation : module.named_variables) {
            allocation->unset.reset();
            allocation->contents = module.variables[allocation->variable];
            if (allocation->on_host()) send_contents(session, *allocation);
        }
    }
}

Values serve(Session& session, const AddCode& ask) {
    auto module =
        ask.relocatable ? std::ranges::find(session.modules, true, &Module::relocatable) : session.modules.end();
    // A constructor may have used the code so far, and then the rest cannot join it.
    if (module != session.modules.end() && !module->units.empty()) {
        throw Unsupported("The program uses the GPU before main(), while some of its files are not yet registered.");
    }
    const auto number = static_cast<u64>(module - session.modules.begin());
    if (module == session.modules.end()) {
        session.modules.emplace_back().relocatable = ask.relocatable;
        session.capture.code.emplace_back();
    }
    session.capture.code[number].push_back(ptx_in(session.child.read_text(ask.fatbin)));
    return {number + 1};  // the program takes 0 for no handle
}

Values serve(Session& session, const AddKernel& ask) {
    session.kernels[ask.function] = {ask.module - 1, session.child.read_text(ask.name)};
    return {};
}

Values serve(Session& session, const AddVariable& ask) {
    const std::string name = session.child.read_text(ask.name);
    if (ask.managed) return {add_managed(session, ask.module - 1, name)};
    session.symbols[ask.symbol] = {ask.module - 1, name};
    return {};
}

Values serve(Session& session, const FindSymbol& ask) {
    const auto found = session.symbols.find(ask.symbol);
    if (found == session.symbols.end()) {
        throw CallFailed{CudaError::InvalidSymbol,
                         "That is not a __device__ or __constant__ variable. Pass the variable itself: not its name in "
                         "quotes, its address or a pointer from cudaMalloc."};
    }
    load(session, found->second.module);
    return {found->second.allocation->address, found->second.allocation->bytes};
}

Values serve(Session& session, const FindKernel& ask) {
    const Kernel& kernel = find_kernel(session, ask.function);
    const std::size_t unit = unit_of(session, kernel);
    const ptx::Program& program = *session.capture.units[unit].program;
    const u64 fixed = ptx::static_shared_bytes(program.module, *program.module.find_function(kernel.entry));
    constexpr ptx::Usage usual = {.registers = 32};
    const ptx::Usage usage =
        ask.with_usage ? session.executable.usage_of(kernel.entry, session.control).value_or(usual) : usual;
    u64 constant_bytes = 0;
    for (const ptx::Variable& variable : program.module.variables)
        constant_bytes += variable.space == ptx::Space::Const ? variable.bytes() : 0;
    return {fixed,
            kernel.allowed_shared.value_or(default_shared_bytes - std::min<u64>(fixed, default_shared_bytes)),
            std::min(largest_block(program, kernel.entry), block_limit_for(usage.registers)),
            usage.registers,
            usage.local_bytes,
            constant_bytes,
            static_cast<u64>(kernel.carveout)};
}

Values serve(Session& session, const AllowShared& ask) {
    if (serve(session, FindKernel{ask.function})[FindKernel::StaticShared] + ask.bytes > opt_in_shared_bytes) {
        throw CallFailed{CudaError::InvalidValue, fmt::format("A block can have at most {} bytes of shared memory.",
                                                              grouped(opt_in_shared_bytes))};
    }
    find_kernel(session, ask.function).allowed_shared = ask.bytes;
    return {};
}

Values serve(Session& session, const PreferCarveout& ask) {
    Kernel& kernel = find_kernel(session, ask.function);
    if (ask.percent < -1 || ask.percent > 100)
        throw CallFailed{CudaError::InvalidValue, "The carveout is a percentage from 0 to 100, or -1 for the default."};
    kernel.carveout = ask.percent;
    return {};
}

}  // namespace gridlens::capture
