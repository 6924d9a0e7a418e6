#include "gpu/capture/server/line_table.h"

#include <elf.h>

#include <algorithm>
#include <cstring>

#include "gpu/base/error.h"
#include "gpu/ptx/dwarf.h"

namespace gridlens::capture {
namespace {

using ptx::dwarf::Reader;

template <class Header>
Header header_at(std::string_view elf, u64 offset) {
    Header header{};
    if (offset <= elf.size() && elf.size() - offset >= sizeof header) std::memcpy(&header, &elf[offset], sizeof header);
    return header;
}

ptx::Section line_section(std::string_view elf) {
    const auto file = header_at<Elf64_Ehdr>(elf, 0);
    const auto section = [&](u64 number) {
        return header_at<Elf64_Shdr>(elf, file.e_shoff + number * file.e_shentsize);
    };
    const auto from = [elf](u64 offset) { return elf.substr(std::min<u64>(offset, elf.size())); };
    for (u64 number = 0; number < file.e_shnum; ++number) {
        const Elf64_Shdr header = section(number);
        const std::string_view name = from(section(file.e_shstrndx).sh_offset + header.sh_name);
        if (name.substr(0, name.find('\0')) != ".debug_line") continue;
        const std::string_view bytes = from(header.sh_offset).substr(0, header.sh_size);
        return {{bytes.begin(), bytes.end()}};
    }
    return {};
}

struct LineHeader {
    u64 step = 1, line_range = 1, first_special = 1;
    i64 line_base = 0;
    std::vector<u64> operand_counts = {0};  ///< by standard opcode
    u64 before_first_file = 0;
};

// header = step most_ops is_statement line_base line_range first_special count* (folder)* 0 (name folder time size)* 0
LineHeader read_line_header(Reader in, std::vector<std::string>& files) {
    LineHeader header = {.step = in.fixed(1), .before_first_file = files.size() - 1};
    in.fixed(2);
    const u64 base = in.fixed(1);
    header.line_base = static_cast<i64>(base) - (base < 128 ? 0 : 256);
    header.line_range = std::max<u64>(in.fixed(1), 1);
    header.first_special = in.fixed(1);
    while (header.operand_counts.size() < header.first_special) header.operand_counts.push_back(in.fixed(1));
    std::vector<std::string> folders = {""};
    for (std::string folder; !(folder = in.text()).empty();) folders.push_back(folder + '/');
    for (std::string name; !(name = in.text()).empty();) {
        const u64 folder = in.unsigned_leb();
        files.push_back(folder < folders.size() && !name.starts_with('/') ? folders[folder] + name : name);
        in.unsigned_leb();
        in.unsigned_leb();
    }
    return header;
}

void run_line_program(Reader in, const LineHeader& header, std::size_t files, std::vector<LineTable::Row>& rows) {
    enum Opcode : u8 { Extended, Copy, AdvanceAddress, AdvanceLine, SetFile, ConstantAdvance = 8, FixedAdvance };
    constexpr u64 end_sequence = 1, set_address = 2;
    u64 start = 0, address = 0, file = 1, line = 1;  // a step back wraps round
    const auto add_row = [&](bool ends) {
        // The linker leaves the functions that it dropped at address 0.
        const u64 number = header.before_first_file + file;
        if (start > 1)
            rows.push_back({address, static_cast<u32>(number < files ? number : 0), ends ? 0 : static_cast<u32>(line)});
    };
    while (in.left() != 0) {
        const u64 opcode = in.fixed(1);
        if (opcode >= header.first_special) {
            address += (opcode - header.first_special) / header.line_range * header.step;
            line += header.line_base + (opcode - header.first_special) % header.line_range;
            add_row(false);
            continue;
        }
        switch (opcode) {
            case Extended: {
                Reader operands = in.part(in.unsigned_leb());
                const u64 which = operands.fixed(1);
                if (which == set_address) start = address = operands.fixed(8);
                if (which != end_sequence) break;
                add_row(true);
                file = line = 1;
                break;
            }
            case Copy: add_row(false); break;
            case AdvanceAddress: address += in.unsigned_leb() * header.step; break;
            case AdvanceLine: line += in.signed_leb(); break;
            case SetFile: file = in.unsigned_leb(); break;
            case ConstantAdvance: address += (255 - header.first_special) / header.line_range * header.step; break;
            case FixedAdvance: address += in.fixed(2); break;
            default:
                for (u64 operand = 0; operand < header.operand_counts[opcode]; ++operand) in.unsigned_leb();
        }
    }
}

}  // namespace

LineTable::LineTable(std::string_view elf) {
    const ptx::Section section = line_section(elf);
    try {
        // unit = length version header_length header program
        for (Reader in(section); in.left() != 0;) {
            Reader unit = in.part(in.fixed(4));
            if (unit.fixed(2) != 4) continue;
            const LineHeader header = read_line_header(unit.part(unit.fixed(4)), files_);
            run_line_program(unit, header, files_.size(), rows_);
        }
    } catch (const Unsupported&) {
        rows_.clear();
    }
    // Where one function ends and the next begins, the next holds.
    std::ranges::stable_sort(rows_, {}, [](const Row& row) { return std::pair(row.address, row.line != 0); });
}

LineTable::Row LineTable::find(u64 address) const {
    const auto after = std::ranges::upper_bound(rows_, address, {}, &Row::address);
    return after == rows_.begin() ? Row{} : *std::prev(after);
}

}  // namespace gridlens::capture
