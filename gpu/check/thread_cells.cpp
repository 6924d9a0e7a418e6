#include "gpu/check/thread_cells.h"

namespace gridlens::check {
namespace {

class FirstThreadCells final : public CellStore<ThreadCell> {
public:
    FirstThreadCells(std::shared_ptr<const Store> all, u64 shown)
        : CellStore(all->bytes() / sizeof(ThreadCell)), all_(std::move(all)), shown_(shown) {}

private:
    void write_cells(u64 first, u64 count, std::byte* to) const override {
        const u64 known = (std::clamp(shown_, first, first + count) - first) * sizeof(ThreadCell);
        all_->read(first * sizeof(ThreadCell), {to, static_cast<std::size_t>(known)});
        std::memset(to + known, 0, count * sizeof(ThreadCell) - known);
    }

    std::shared_ptr<const Store> all_;
    u64 shown_;
};

}  // namespace

ThreadCells::ThreadCells(const LaunchShape& shape, u32 sm_count, bool keeps)
    : CellStore(keeps ? shape.threads() : 0),
      block_threads_(static_cast<u32>(shape.block.count())),
      block_warps_(static_cast<u32>(shape.warps_per_block())),
      sm_count_(sm_count),
      pattern_store_(keeps ? shape.grid.count() * block_warps_ * sizeof(WarpPattern) : 0),
      list_store_(keeps ? shape.threads() * sizeof(ThreadActivity) : 0),
      patterns_(pattern_store_.writable<WarpPattern>().data()),
      lists_(reinterpret_cast<ThreadActivity*>(list_store_.data())) {
    for (u64 rank = 0; rank < block_threads_; ++rank) {
        const Dim3 index = index_of(rank, shape.block);
        indices_.push_back(index.x | index.y << ThreadCell::y_shift | index.z << ThreadCell::z_shift);
    }
}

void ThreadCells::list(const WarpPlace& warp, std::span<const ThreadActivity> lanes) {
    std::ranges::copy(lanes, lists_ + warp.first_thread);
    set(warp, {.listed = true});
}

void ThreadCells::write_cells(u64 first, u64 count, std::byte* to) const {
    auto block = static_cast<u32>(first / block_threads_), rank = static_cast<u32>(first % block_threads_);
    for (u32 sm = block % sm_count_; count != 0;) {
        const WarpPattern pattern = patterns_[u64{block} * block_warps_ + rank / warp_size];
        const auto part =
            static_cast<u32>(std::min<u64>(count, std::min(half_lanes - rank % half_lanes, block_threads_ - rank)));
        if (pattern.listed) {
            for (u32 at = 0; at < part; ++at) {
                const ThreadCell cell = cell_of(block, sm, rank + at, lists_[first + at]);
                std::memcpy(to + at * sizeof cell, &cell, sizeof cell);
            }
        } else if (pattern.flags != 0) {
            // Two words at a time, which the compiler would not do by itself.
            auto words = std::bit_cast<std::array<u64, 2>>(cell_of(block, sm, 0, pattern[rank % warp_size]));
            const u32* const indices = &indices_[rank];
            const u64 head = words[0], tail = words[1] >> 32 << 32;
            auto element = static_cast<u32>(words[1]);
            for (u32 at = 0; at < part; ++at, element += pattern.step) {
                words = {head | u64{indices[at]} << 32, tail | element};
                std::memcpy(to + at * sizeof words, words.data(), sizeof words);
            }
        } else {
            std::memset(to, 0, part * sizeof(ThreadCell));
        }
        first += part;
        count -= part;
        to += part * sizeof(ThreadCell);
        rank += part;
        if (rank != block_threads_) continue;
        rank = 0;
        ++block;
        sm = sm + 1 == sm_count_ ? 0 : sm + 1;
    }
}

ThreadCells::Run ThreadCells::run_from(u64 index) const {
    const u32 block = static_cast<u32>(index) / block_threads_, rank = static_cast<u32>(index) % block_threads_;
    const WarpPattern pattern = patterns_[u64{block} * block_warps_ + rank / warp_size];
    if (pattern.listed || pattern.flags == 0) return {};
    return {cell_of(block, block % sm_count_, rank, pattern[rank % warp_size]),
            std::min(warp_size - rank % warp_size, block_threads_ - rank)};
}

std::shared_ptr<const Store> ThreadCells::so_far(std::shared_ptr<const ThreadCells> cells, u64 blocks) {
    const u64 threads = blocks * cells->block_threads_;
    return std::make_shared<FirstThreadCells>(std::move(cells), threads);
}

}  // namespace gridlens::check
