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

Capture read_body(std::string_view packed_body, u64 size, u32 version) {
    const std::optional<std::string> body = unpacked(packed_body, size);
    insist(version != 0 && body && body->size() == size);
    Archive archive(*body, version);
    Capture capture;
    archive(capture);
    insist(archive.at_end());
    complete(capture);
    migrate(capture, version);
    return capture;
}

}  // namespace

bool is_capture_file(std::string_view bytes) { return bytes.starts_with(file_signature); }

std::string file_bytes(const Capture& capture) {
    Archive archive;
    archive(const_cast<Capture&>(capture));
    const u64 size = archive.bytes().size();
    std::string bytes(file_signature);
    bytes.resize(head_bytes);
    std::memcpy(&bytes[file_signature.size()], &file_version, sizeof file_version);
    std::memcpy(&bytes[head_bytes - sizeof size], &size, sizeof size);
    try {
        return bytes += packed(archive.bytes(), Packing::Quick);
    } catch (const std::bad_alloc&) {
        throw Unsupported("This computer has too little memory to save the capture.");
    }
}

Capture read_capture(std::string_view bytes, std::string_view name) {
    if (!is_capture_file(bytes)) throw BadInput(fmt::format("{} is not a capture file.", name));
    const std::string damage = fmt::format("{} is damaged or cut short. Capture the program again.", name);
    if (bytes.size() < head_bytes) throw BadInput(damage);
    u32 version = 0;
    u64 size = 0;
    std::memcpy(&version, &bytes[file_signature.size()], sizeof version);
    std::memcpy(&size, &bytes[head_bytes - sizeof size], sizeof size);
    if (version > file_version) {
        throw Unsupported(fmt::format("{} is a capture of format {}, and this Gridlens reads up to format {}.", name,
                                      version, file_version));
    }
    try {
        return read_body(bytes.substr(head_bytes), size, version);
    } catch (const Damaged&) {
        throw BadInput(damage);
    } catch (const std::bad_alloc&) {
        throw Unsupported(fmt::format("This computer has too little memory to open {}.", name));
    } catch (const Unsupported& error) {
        throw Unsupported(fmt::format("{}: {}", name, error.what()));
    }
}

}  // namespace gridlens::capture
