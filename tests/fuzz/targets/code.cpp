// PTX, DWARF, a program's line table and CUDA C++. A capture file brings all but the third, and no compiler vouches
// for them.
#include <algorithm>

#include "app/scene/fragment.h"
#include "gpu/capture/format/archive.h"
#include "gpu/capture/format/file_checks.h"
#include "gpu/capture/server/line_table.h"
#include "gpu/explain/substitute.h"
#include "gpu/ptx/dependence.h"
#include "gpu/ptx/parse.h"
#include "gpu/ptx/print.h"
#include "gpu/sim/replay/replay.h"
#include "gpu/sim/simulator.h"
#include "gpu/source/outline.h"
#include "tests/fuzz/targets/checks.h"
#include "tests/support/folders.h"
#include "tests/support/kernels.h"

namespace gridlens::fuzz {
namespace {

constexpr std::array<const char*, 3> dwarf_sections = {".debug_abbrev", ".debug_loc", ".debug_info"};

const std::shared_ptr<const ptx::Program>& varied_program() { return varied_capture().units[0].program; }

/// Each parameter of eight bytes gets a buffer.
Job job_for(std::shared_ptr<const ptx::Program> program, const ptx::Function& kernel) {
    Job job = {.program = std::move(program)};
    Launch& launch = job.launches.emplace_back(Launch{kernel.name, {{2, 1, 1}, {18, 2, 1}, 256}});
    for (const ptx::Variable& parameter : kernel.parameters) {
        Argument& argument = launch.arguments.emplace_back(test::scalar(u64{5}));
        if (parameter.bytes() == sizeof(u64)) {
            argument = test::pointer(job.buffers.size());
            job.buffers.push_back(test::ints("v", {64}, job.buffers.size() < 2 ? Fill::Index : Fill::Unset));
        }
        argument.bytes.resize(parameter.bytes());
    }
    return job;
}

void run_kernel(const std::shared_ptr<const ptx::Program>& program, const ptx::Function& kernel, u64 whim) {
    ptx::dependence_of(program, kernel.name);
    Job job = job_for(program, kernel);
    if (!make_quick(job)) return;
    Control control;
    const Record record = sim::run(job, control, {.paths = whim % 4 == 0 ? sim::Paths::Plain : sim::Paths::Fastest});
    findings::verdict_of(job, record);
    if (record.launches[0].refusal || whim % 4 != 1) return;
    sim::Replay replay(job, record.launches[0]);
    replay.trace(1, control);
    replay.moment({}, {0, replay.ticks({}, 0, control).size() / 2}, control);
}

/// Each kernel with only what it needs, and without DWARF, so that a change is likely to be to code that runs.
void add_kernels(const ptx::Module& module, Seeds& seeds) {
    for (const ptx::Function& kernel : module.functions) {
        if (!kernel.is_kernel) continue;
        ptx::Module alone = {.files = {{module.user_file, "user.cu"}}};
        for (const ptx::Function* function : reachable_functions(module, kernel)) alone.functions.push_back(*function);
        const std::string code = ptx::print(alone);
        const auto is_named = [&code](const auto& symbol) { return code.find(symbol.name) != std::string::npos; };
        std::ranges::copy_if(module.variables, std::back_inserter(alone.variables), is_named);
        for (const ptx::Function& function : module.functions) {
            if (!function.defined && is_named(function)) alone.functions.push_back(function);
        }
        // The simulator lacks malloc.
        if (code.size() < 5000 && alone.find_function("malloc") == nullptr) seeds.push_back(ptx::print(alone));
    }
}

std::string printed(const source::Node& node) {
    explain::Explanation line;
    explain::print(node, nullptr, line.pieces);
    return line.text();
}

}  // namespace

void check_ptx(std::string_view text) {
    const auto program = std::make_shared<ptx::Program>(ptx::Program{ptx::parse(text, "user.cu")});
    const std::string first = ptx::print(program->module);
    try {
        require(ptx::print(ptx::parse(first)) == first, "printed PTX reads back the same");
    } catch (const Error& error) {
        throw std::logic_error(std::string("printed PTX can be read: ") + error.what());
    }
    program->debug = ptx::read_debug_info(program->module);
    const auto kernel = std::ranges::find(program->module.functions, true, &ptx::Function::is_kernel);
    if (kernel != program->module.functions.end()) run_kernel(program, *kernel, whim_of(text));
}

Seeds ptx_seeds() {
    Seeds seeds;
    add_kernels(varied_program()->module, seeds);
    for (const char* name : {"device_operations.cu", "checked_kernels.cu", "device_kernels.cu"})
        add_kernels(test::program(data_file(name))->module, seeds);
    seeds.emplace_back(R"(.version 9.0 .target sm_75, debug .address_size 64 .file 1 "user.cu"
.const .align 8 .u64 table[2] = {generic(text) + 1, 0xFF00(f)}; .global .f32 text[] = {1.5, -0f3F800000, (1 << 3) | 2};
.func (.param .b32 r) f(.reg .b32 a) { st.param.b32 [r], a; ret; }
.visible .entry k(.param .u64 .ptr .global .align 4 p) .maxntid 64, 1, 1 {
  .reg .b32 %r<3>; .reg .b64 %rd<3>; .reg .pred %p; .local .align 4 .b8 depot[8];
  .loc 1 2 3, function_name $n+1, inlined_at 1 4 5
  ld.param.u64 %rd1, [p]; mov.u64 %rd2, f; mov.u32 %r1, %tid.y;
  proto: .callprototype (.param .b32 _) _ (.reg .b32 _);
  call (%r2), %rd2, (%r1), proto;
  list: .branchtargets A, B; brx.idx %r2, list;
A: shfl.sync.idx.b32 %r2|%p, %r1, 0, 31, -1; @!%p st.v2.u32 [%rd1+8], {%r1, %r2};
B: .pragma "nounroll"; ret; }
.section .debug_str { $n: .b8 1, 2 .b32 .debug_abbrev+4 .b64 A-B })");
    return seeds;
}

// The sections stand one after another. All but the last keep their sizes, and each its labels' places.
void check_dwarf(std::string_view sections) {
    const u64 whim = whim_of(sections);
    const auto program = std::make_shared<ptx::Program>(*varied_program());
    for (const char* const& name : dwarf_sections) {
        std::vector<u8>& bytes = program->module.sections[name].bytes;
        const std::string_view own = &name == &dwarf_sections.back() ? sections : sections.substr(0, bytes.size());
        bytes.assign(own.begin(), own.end());
        sections.remove_prefix(own.size());
    }
    program->debug = ptx::read_debug_info(program->module);
    capture::Capture run = varied_capture();
    run.units[0].program = program;
    try {
        complete(run);
    } catch (const capture::Damaged&) {
        throw BadInput("The launches do not fit the DWARF.");
    }
    use_capture(std::move(run), whim);
}

Seeds dwarf_seeds() {
    std::string all;
    for (const char* name : dwarf_sections) {
        const std::vector<u8>& bytes = varied_program()->module.sections.at(name).bytes;
        all.append(bytes.begin(), bytes.end());
    }
    return {all};
}

void check_elf(std::string_view bytes) {
    static const test::Scratch folder;
    const capture::LineTable table(folder.write("program", bytes));
    for (const u64 address : {u64{0}, u64{0x400130}, u64{0x400162}, ~u64{0}}) {
        const capture::LineTable::Row row = table.find(address);
        require(row.address <= address, "a row starts at or before the address");
        require(table.file_name(row.file).size() <= 2 * bytes.size(), "a file's name comes from the bytes");
    }
}

Seeds elf_seeds() { return {data_file("lines.elf")}; }

void check_source(std::string_view text) {
    const source::Outline outline = source::outline_of(text);
    const explain::Lookup lookup = [](const source::Node& node) {
        return static_cast<explain::Number>(std::ssize(node.text) - 2);
    };
    for (const source::Clause& clause : outline.clauses) {
        require(outline.group_at(clause.line()) != nullptr, "a clause's line has a group");
        for (const std::size_t next : clause.next) require(next < outline.clauses.size(), "a clause leads to a clause");
        if (!clause.expression) continue;
        require(!printed(*clause.expression).empty(), "an expression can be shown");
        for_each_node(*clause.expression, [&](const source::Node& node) { explain::whole_value(node, lookup); });
        explain::check_value(clause.expression->parts.empty() ? *clause.expression : clause.expression->parts.back(), 3,
                             lookup);
    }
    require(std::ranges::count(scene::sift(text).text, '\n') >= std::ranges::count(text, '\n'),
            "sifted code keeps its lines");

    // A capture's source need not be the one that its PTX was made from.
    static const auto [shape, trace] = [] {
        const Job& job = *varied_capture().launches[0].job;
        Control control;
        sim::Replay replay(job, sim::run(job, control).launches[0]);
        return std::pair(job.launches[0].shape, replay.trace(3, control));
    }();
    explain::explain(text, shape, trace);
}

Seeds source_seeds() {
    const std::string explained = data_file("explained.cu");
    Seeds seeds = {data_file("stored/varied.cu").substr(0, 1100)};
    for (std::size_t at = 0; at < explained.size(); at = explained.find("\n__global__", at + 700))
        seeds.push_back(explained.substr(at, 1000));
    return seeds;
}

}  // namespace gridlens::fuzz
