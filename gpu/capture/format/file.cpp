#include "gpu/capture/format/file.h"

#include <fmt/format.h>

#include <cstring>

#include "gpu/base/error.h"
#include "gpu/capture/format/file_checks.h"
#include "gpu/capture/format/file_fields.h"
#include "gpu/capture/format/migrations.h"
#include "gpu/capture/format/packing.h"

namespace gridlens::capture {
namespace {

constexpr std::string_view file_signature = "GRIDLENS CAPTURE\n";
constexpr std::size_t head_bytes = file_signature.size() + sizeof(u32) + sizeof(u64);

/// A damaged length may ask for more memory than there is, before the stream's checksum has shown the damage.
void check_rest(const PieceSource& body, const u64& given, u64 size) {
    constexpr u64 most_checked = u64{4} << 30;
    while (given <= most_checked && !body().empty()) continue;
    insist(given > most_checked || given == size);
}

Capture read_body(PieceSource packed_body, u64 size, u32 version) {
    insist(version != 0);
    u64 given = 0;
    const PieceSource body = [next = unpacking(std::move(packed_body), size), &given] {
        const std::string_view piece = next();
        given += piece.size();
        return piece;
    };
    Capture capture;
    try {
        Archive archive([&body] { return body(); }, size, version);
        archive(capture);
        insist(archive.at_end());
    } catch (const std::bad_alloc&) {
        check_rest(body, given, size);
        throw;
    }
    complete(capture);
    migrate(capture, version);
    return capture;
}

}  // namespace

bool is_capture_file(std::string_view bytes) { return bytes.starts_with(file_signature); }

void write_capture(const Capture& capture, const PieceSink& sink) try {
    const auto write_body = [&capture](const PieceSink& to) {
        Archive archive(to);
        archive(const_cast<Capture&>(capture));
        archive.flush();
    };
    // The head has the body's length, and going through the body twice takes far less time than packing it.
    u64 size = 0;
    write_body([&size](std::string_view piece) { size += piece.size(); });
    std::string head(file_signature);
    head.resize(head_bytes);
    std::memcpy(&head[file_signature.size()], &file_version, sizeof file_version);
    std::memcpy(&head[head_bytes - sizeof size], &size, sizeof size);
    sink(head);
    pack(write_body, Packing::Quick, sink);
} catch (const std::bad_alloc&) {
    throw Unsupported("This computer has too little memory to save the capture.");
}

std::string file_bytes(const Capture& capture) {
    return all_pieces([&capture](const PieceSink& sink) { write_capture(capture, sink); });
}

Capture read_capture(std::string_view bytes, std::string_view name) { return read_capture(bytes, one_piece({}), name); }

Capture read_capture(std::string_view start, const PieceSource& rest, std::string_view name) {
    if (!is_capture_file(start)) throw BadInput(fmt::format("{} is not a capture file.", name));
    const std::string damage = fmt::format("{} is damaged or cut short. Capture the program again.", name);
    if (start.size() < head_bytes) throw BadInput(damage);
    u32 version = 0;
    u64 size = 0;
    std::memcpy(&version, &start[file_signature.size()], sizeof version);
    std::memcpy(&size, &start[head_bytes - sizeof size], sizeof size);
    if (version > file_version) {
        throw Unsupported(fmt::format("{} is a capture of format {}, and this Gridlens reads up to format {}.", name,
                                      version, file_version));
    }
    const auto packed_body = [first = start.substr(head_bytes), &rest]() mutable {
        return first.empty() ? rest() : std::exchange(first, {});
    };
    try {
        return read_body(packed_body, size, version);
    } catch (const Damaged&) {
        throw BadInput(damage);
    } catch (const std::bad_alloc&) {
        throw Unsupported(fmt::format("This computer has too little memory to open {}.", name));
    } catch (const Unsupported& error) {
        throw Unsupported(fmt::format("{}: {}", name, error.what()));
    }
}

}  // namespace gridlens::capture
