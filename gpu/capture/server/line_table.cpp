#include "gpu/capture/server/line_table.h"

#include <dwarf.h>
#include <fcntl.h>
#include <libdwarf.h>
#include <algorithm>
#include <cstring>
#include <map>
#include <memory>
#include <optional>
#include <ranges>
#include <span>

#include "gpu/platform/process.h"

namespace gridlens::capture {
namespace {

/// libdwarf takes over a hundred bytes for a row, and a row can take one byte of the file. This bounds the size of
/// the section, and also the rows and the bytes of names that are read, since many units can share one table.
constexpr u64 most_table_size = u64{8} << 20;
constexpr u64 most_inlined_size = u64{2} << 20;

// dwarf_finish() frees the errors that libdwarf reports, so the functions here only give them a place.

bool next_unit(Dwarf_Debug debug, Dwarf_Die& unit) {
    // libdwarf reads back some of the header's fields, so none may be null.
    Dwarf_Unsigned length = 0, abbreviations = 0, type_offset = 0, next = 0;
    Dwarf_Half version = 0, address_size = 0, length_size = 0, extension_size = 0, type = 0;
    Dwarf_Sig8 signature{};
    Dwarf_Error error = nullptr;
    return dwarf_next_cu_header_e(debug, 1, &unit, &length, &version, &abbreviations, &address_size, &length_size,
                                  &extension_size, &signature, &type_offset, &next, &type, &error) == DW_DLV_OK;
}

/// The files of one unit, by their numbers from 1. A relative name stays relative to the compiler's folder.
std::vector<std::string> files_of(Dwarf_Line_Context table, u64& size) {
    std::vector<std::string> files;
    const char* name = nullptr;
    Dwarf_Unsigned folder_number = 0;
    Dwarf_Error error = nullptr;
    while (size <= most_table_size && dwarf_srclines_files_data_b(table, std::ssize(files) + 1, &name, &folder_number,
                                                                  nullptr, nullptr, nullptr, &error) == DW_DLV_OK) {
        const char* folder = nullptr;
        const bool in_folder = name[0] != '/' && folder_number != 0 &&
                               dwarf_srclines_include_dir_data(table, static_cast<Dwarf_Signed>(folder_number), &folder,
                                                               &error) == DW_DLV_OK;
        files.push_back(in_folder ? std::string(folder) + '/' + name : name);
        size += files.back().size() + 1;
    }
    return files;
}

/// Adds one unit's rows and files, and counts both in `size`.
void read_unit(Dwarf_Line_Context table, std::vector<LineTable::Row>& rows, std::vector<std::string>& files,
               u64& size) {
    const std::size_t before_first_file = files.size() - 1;
    std::ranges::move(files_of(table, size), std::back_inserter(files));
    Dwarf_Line* lines = nullptr;
    Dwarf_Signed count = 0;
    Dwarf_Error error = nullptr;
    if (dwarf_srclines_from_linecontext(table, &lines, &count, &error) != DW_DLV_OK) return;
    size += count;
    std::optional<u64> sequence_start;
    for (Dwarf_Line each : std::span(lines, count)) {
        Dwarf_Addr address = 0;
        Dwarf_Unsigned file = 0, line = 0;
        Dwarf_Bool ends_sequence = 0;
        dwarf_lineaddr(each, &address, &error);
        dwarf_line_srcfileno(each, &file, &error);
        dwarf_lineno(each, &line, &error);
        dwarf_lineendsequence(each, &ends_sequence, &error);
        sequence_start = sequence_start.value_or(address);
        file += before_first_file;
        // The linker leaves the functions that it dropped at address 0 or 1.
        if (*sequence_start > 1)
            rows.push_back({address, static_cast<u32>(file < files.size() ? file : 0),
                            ends_sequence != 0 ? 0 : static_cast<u32>(line)});
        if (ends_sequence != 0) sequence_start.reset();
    }
}

/// A number or an offset; none if the entry lacks the attribute.
std::optional<u64> attribute_of(Dwarf_Die entry, Dwarf_Half name) {
    Dwarf_Attribute attribute = nullptr;
    Dwarf_Error error = nullptr;
    if (dwarf_attr(entry, name, &attribute, &error) != DW_DLV_OK) return std::nullopt;
    Dwarf_Unsigned value = 0;
    const int read = name == DW_AT_ranges || name == DW_AT_abstract_origin || name == DW_AT_specification
                         ? dwarf_global_formref(attribute, &value, &error)
                         : dwarf_formudata(attribute, &value, &error);
    dwarf_dealloc_attribute(attribute);
    return read == DW_DLV_OK ? std::optional<u64>(value) : std::nullopt;
}

/// Where the entry's code starts and ends, for each run of it. Each function has a section of its own, so the addresses
/// need no base.
std::vector<std::pair<u64, u64>> code_runs_of(Dwarf_Debug debug, Dwarf_Die entry) {
    Dwarf_Error error = nullptr;
    if (Dwarf_Addr begin = 0; dwarf_lowpc(entry, &begin, &error) == DW_DLV_OK)
        return {{begin, begin + attribute_of(entry, DW_AT_high_pc).value_or(0)}};
    const std::optional<u64> offset = attribute_of(entry, DW_AT_ranges);
    Dwarf_Off real_offset = 0;
    Dwarf_Ranges* ranges = nullptr;
    Dwarf_Signed count = 0;
    Dwarf_Unsigned bytes = 0;
    if (!offset ||
        dwarf_get_ranges_b(debug, *offset, entry, &real_offset, &ranges, &count, &bytes, &error) != DW_DLV_OK)
        return {};
    std::vector<std::pair<u64, u64>> runs;
    for (const Dwarf_Ranges& range : std::span(ranges, count)) {
        if (range.dwr_type == DW_RANGES_ENTRY) runs.emplace_back(range.dwr_addr1, range.dwr_addr2);
    }
    dwarf_dealloc_ranges(debug, ranges, count);
    return runs;
}

/// Gives each function's name a number.
struct FunctionNames {
    Dwarf_Debug debug;
    std::vector<std::string>& names;
    std::map<u64, u32> numbers;  ///< by the offset of an entry that others refer to

    /// An entry with code leaves the name to the entry that it is an instance or the definition of.
    u32 number_of(Dwarf_Die entry, int depth = 0) {
        constexpr std::size_t longest_name = 64;
        constexpr int longest_chain = 3;
        Dwarf_Error error = nullptr;
        if (char* name = nullptr; dwarf_diename(entry, &name, &error) == DW_DLV_OK) {
            names.emplace_back(name, ::strnlen(name, longest_name));
            return static_cast<u32>(names.size() - 1);
        }
        std::optional<u64> offset = attribute_of(entry, DW_AT_abstract_origin);
        if (!offset) offset = attribute_of(entry, DW_AT_specification);
        if (!offset || depth == longest_chain) return 0;
        const auto [known, fresh] = numbers.try_emplace(*offset);
        if (Dwarf_Die other = nullptr; fresh && dwarf_offdie_b(debug, *offset, 1, &other, &error) == DW_DLV_OK) {
            known->second = number_of(other, depth + 1);
            dwarf_dealloc_die(other);
        }
        return known->second;
    }
};

/// Adds the functions and the inlined calls of one unit, whose files are those from `first_file` up to `files`. `size`
/// counts the entries and the runs.
void read_inlined_calls(FunctionNames& names, Dwarf_Die unit, u64 first_file, u64 files,
                        std::vector<LineTable::InlinedCall>& calls, u64& size) {
    Dwarf_Error error = nullptr;
    std::vector<Dwarf_Die> pending;
    if (Dwarf_Die first = nullptr; dwarf_child(unit, &first, &error) == DW_DLV_OK) pending.push_back(first);
    while (!pending.empty() && ++size <= most_inlined_size) {
        Dwarf_Die entry = pending.back(), next = nullptr;
        pending.pop_back();
        if (dwarf_siblingof_c(entry, &next, &error) == DW_DLV_OK) pending.push_back(next);
        if (dwarf_child(entry, &next, &error) == DW_DLV_OK) pending.push_back(next);
        const u64 file = attribute_of(entry, DW_AT_call_file).value_or(0);
        Dwarf_Half tag = 0;
        dwarf_tag(entry, &tag, &error);
        const bool is_call = file != 0 && file <= files - first_file;
        if (is_call || tag == DW_TAG_subprogram) {
            const auto line = static_cast<u32>(is_call ? attribute_of(entry, DW_AT_call_line).value_or(0) : 0);
            for (const auto& [begin, end] : code_runs_of(names.debug, entry)) {
                calls.push_back({{begin, static_cast<u32>(is_call ? first_file + file - 1 : 0), line},
                                 end,
                                 names.number_of(entry)});
                ++size;
            }
        }
        dwarf_dealloc_die(entry);
    }
}

}  // namespace

LineTable::LineTable(const std::filesystem::path& program) {
    // Given a path, libdwarf may also open other files that the program names.
    const Descriptor file(::open(program.c_str(), O_RDONLY | O_CLOEXEC));
    Dwarf_Debug debug = nullptr;
    Dwarf_Error error = nullptr;
    const int opened = dwarf_init_b(file.number(), DW_GROUPNUMBER_BASE, nullptr, nullptr, &debug, &error);
    if (opened == DW_DLV_ERROR) dwarf_dealloc_error(debug, error);
    const std::unique_ptr<Dwarf_Debug_s, decltype(&dwarf_finish)> closer(debug, dwarf_finish);
    Dwarf_Unsigned section_size = 0;
    if (opened != DW_DLV_OK ||
        dwarf_get_section_info_by_name(debug, ".debug_line", nullptr, &section_size, &error) != DW_DLV_OK ||
        section_size > most_table_size)
        return;
    u64 size = 0, inlined_size = 0;
    FunctionNames names = {debug, functions_};
    for (Dwarf_Die unit = nullptr; size <= most_table_size && next_unit(debug, unit); dwarf_dealloc_die(unit)) {
        Dwarf_Unsigned version = 0;
        Dwarf_Small tables = 0;
        Dwarf_Line_Context table = nullptr;
        if (dwarf_srclines_b(unit, &version, &tables, &table, &error) != DW_DLV_OK) continue;
        const std::unique_ptr<Dwarf_Line_Context_s, decltype(&dwarf_srclines_dealloc_b)> freer(
            table, dwarf_srclines_dealloc_b);
        // Only the user's code is compiled with version 4. A library's tables may number their files from 0.
        if (version != 4) continue;
        const std::size_t first_file = files_.size();
        read_unit(table, rows_, files_, size);
        read_inlined_calls(names, unit, first_file, files_.size(), inlined_, inlined_size);
    }
    // Where one function ends and the next begins, the next holds.
    std::ranges::stable_sort(rows_, {}, [](const Row& row) { return std::pair(row.address, row.line != 0); });
}

LineTable::Row LineTable::find(u64 address) const {
    const auto after = std::ranges::upper_bound(rows_, address, {}, &Row::address);
    return after == rows_.begin() ? Row{} : *std::prev(after);
}

std::vector<LineTable::Row> LineTable::find_with_inlined_calls(u64 address) const {
    std::vector<Row> rows = {find(address)};
    for (const InlinedCall& call : inlined_ | std::views::reverse) {
        if (address < call.row.address || address >= call.end) continue;
        rows.back().function = call.callee;
        if (call.row.file == 0) break;
        rows.push_back(call.row);
    }
    return rows;
}

}  // namespace gridlens::capture
