// The program's device code: registered before main(), and loaded when it is first used.
#pragma once

#include <deque>

#include "gpu/capture/server/allocations.h"
#include "gpu/capture/server/child.h"
#include "gpu/capture/server/pointer_types.h"

namespace gridlens::capture {

/// One file's device code, or all that is relocatable.
struct Module {
    std::size_t number = 0;
    bool relocatable = false;
    std::vector<std::string> texts;    ///< of PTX
    std::map<std::string, u32> files;  ///< by kernel: the user's file that it is in
    /// By the user's file: its number in each PTX text.
    std::map<u32, std::vector<u32>> ptx_files;
    std::map<u32, std::size_t> units;  ///< by the user's file, once they are needed
    PointerTypes types;
    /// The variables by their number in the module. Those that the host knows by name have an Allocation instead.
    std::vector<std::shared_ptr<const Store>> variables;
    std::vector<std::shared_ptr<const UnsetValues>> unset;  ///< by that number too; it may be short
    std::vector<Allocation*> named_variables;
};

struct Kernel {
    std::size_t module = 0;
    std::string entry;
    std::optional<u64> allowed_shared;  ///< dynamic bytes, where the program has set a limit
    int carveout = -1;
};

class Modules {
public:
    Modules(const compile::Executable& executable, SourceMap& sources, Child& child, Allocations& allocations)
        : executable_(executable), sources_(sources), child_(child), allocations_(allocations) {}

    /// Throws CallFailed if the host's `function` stands for no kernel.
    Kernel& kernel_at(u64 function);
    Module& module_of(const Kernel& kernel) { return modules_[kernel.module]; }
    /// Loads the kernel's module if need be, and gives the number of the unit that knows the kernel's lines.
    std::size_t unit_of(const Kernel& kernel);
    const CodeUnit& unit(std::size_t number) const { return units_[number]; }
    /// What the kernel takes in an optimised build, which the first call makes.
    std::optional<ptx::Usage> usage_of(const Kernel& kernel) const;
    /// Whether a host address is that of a __device__ or __constant__ variable.
    bool is_symbol(u64 address) const { return symbols_.contains(address); }

    void reset_variables();
    void move_into(Capture& capture);

    Values serve(const AddCode& ask);
    Values serve(const AddKernel& ask);
    Values serve(const AddVariable& ask);
    Values serve(const FindSymbol& ask);
    Values serve(const FindKernel& ask);
    Values serve(const FindOccupancy& ask);
    Values serve(const AllowShared& ask);
    Values serve(const PreferCarveout& ask);

private:
    struct Symbol {
        std::size_t module = 0;
        std::string name;
        Allocation* allocation = nullptr;  ///< once the module is loaded
    };

    const Module& module_at(u64 handle) const;
    std::size_t unit_for_file(Module& module, u32 file);
    void load(Module& module);
    Allocation& allocate_variable(const Symbol& symbol, MemoryKind kind, std::shared_ptr<const Store> value);
    u64 add_managed(const Module& module, const std::string& name);

    const compile::Executable& executable_;
    SourceMap& sources_;
    Child& child_;
    Allocations& allocations_;
    std::deque<Module> modules_;
    std::vector<CodeUnit> units_;
    std::map<u64, Kernel> kernels_;
    std::map<u64, Symbol> symbols_;
};

}  // namespace gridlens::capture
