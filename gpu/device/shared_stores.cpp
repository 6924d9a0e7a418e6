#include "gpu/device/shared_stores.h"

#include <algorithm>

#include "gpu/device/gpu.h"

namespace gridlens::device {

std::shared_lock<std::shared_mutex> GpuConnection::hold() {
    std::shared_lock lock(mutex_);
    if (!cut_because_.empty()) throw Unsupported(cut_because_);
    return lock;
}

void GpuConnection::read_memory(u64 address, std::span<std::byte> into) {
    const auto lock = hold();
    backend_->fetch(address, into);
}

void GpuConnection::read_buffer(u32 buffer, u64 offset, std::span<std::byte> into) {
    const auto lock = hold();
    gl_->read(buffer, offset, into);
}

void GpuConnection::cut(const std::string& reason) {
    const std::unique_lock lock(mutex_);
    if (cut_because_.empty()) cut_because_ = reason;
}

std::string GpuConnection::cut_because() {
    const std::shared_lock lock(mutex_);
    return cut_because_;
}

void DeviceStore::read(u64 offset, std::span<std::byte> into) const {
    check_range(offset, into.size());
    connection_->read_memory(memory_.address + offset, into);
}

void GlStore::add_page(u32 name, std::shared_ptr<const void> lease) {
    names_.push_back(name);
    leases_.push_back(std::move(lease));
}

std::string GlStore::flaw() const try {
    if (stamps_seen_by_ == std::this_thread::get_id()) return connection_->cut_because();
    for (std::size_t page = 0; page < names_.size(); ++page) {
        u64 found = 0;
        connection_->read_buffer(names_[page], stamp_offset(page), std::as_writable_bytes(std::span(&found, 1)));
        if (found == stamp_) continue;
        connection_->distrusted = true;
        return unstamped_text;
    }
    stamps_seen_by_ = std::this_thread::get_id();
    return {};
} catch (const Unsupported& cut) {
    return cut.what();
}

void GlStore::read(u64 offset, std::span<std::byte> into) const {
    check_range(offset, into.size());
    if (const std::string why = flaw(); !why.empty()) throw InteropRefused(why);
    constexpr u64 margin = 16 << 10, largest_kept = 64 << 10;
    constexpr std::size_t most_pieces = 16;
    if (into.empty() || into.size() > largest_kept) return read_pages(offset, into);
    const std::lock_guard lock(pieces_mutex_);
    auto piece = std::ranges::find_if(pieces_, [&](const Piece& kept) {
        return offset >= kept.offset && offset + into.size() <= kept.offset + kept.bytes.size();
    });
    if (piece == pieces_.end()) {
        const u64 first = offset - std::min(offset, margin);
        Piece fresh = {first, std::vector<std::byte>(std::min(offset + into.size() + margin, bytes_) - first)};
        read_pages(first, fresh.bytes);
        if (pieces_.size() == most_pieces) pieces_.pop_front();
        piece = pieces_.insert(pieces_.end(), std::move(fresh));
    }
    std::ranges::copy(std::span(piece->bytes).subspan(offset - piece->offset, into.size()), into.begin());
}

void GlStore::read_pages(u64 offset, std::span<std::byte> into) const {
    while (!into.empty()) {
        const u64 part = std::min<u64>(into.size(), page_bytes_ - offset % page_bytes_);
        connection_->read_buffer(names_[offset / page_bytes_], offset % page_bytes_, into.first(part));
        offset += part;
        into = into.subspan(part);
    }
}

std::string flaw_in(const Record& record) {
    const auto flaw_of = [](const std::shared_ptr<const Store>& store) {
        const auto* shared = dynamic_cast<const GlStore*>(store.get());
        return shared != nullptr ? shared->flaw() : std::string();
    };
    std::string flaw = flaw_of(record.cells.threads);
    for (const auto& store : record.cells.elements) {
        if (flaw.empty()) flaw = flaw_of(store);
    }
    return flaw;
}

}  // namespace gridlens::device
