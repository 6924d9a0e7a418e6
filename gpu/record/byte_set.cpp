#include "gpu/record/byte_set.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "gpu/record/bit_words.h"

namespace gridlens {

/// The walks through a set's parts.
struct ByteSet::Tree {
    static constexpr int page_shift = std::countr_zero(page_bytes), branch_shift = 4;
    static constexpr u64 branch_parts = 1 << branch_shift, page_words = page_bytes / 64;
    using Branch = std::array<Part, branch_parts>;

    /// The bytes that a part stands for: 2^shift of them, or fewer at the array's end.
    struct Place {
        u64 first = 0, end = 0;
        int shift = page_shift;

        u64 bytes() const { return end - first; }
        bool is_page() const { return shift == page_shift; }
        u64 slot_of(u64 byte) const { return (byte - first) >> (shift - branch_shift); }
        u64 slots() const { return slot_of(end - 1) + 1; }
        Place child(u64 slot) const {
            const u64 step = u64{1} << (shift - branch_shift);
            return {first + slot * step, std::min(first + (slot + 1) * step, end), shift - branch_shift};
        }
    };

    /// A part that has no parts below it.
    struct Leaf {
        Place place;
        const Page* page = nullptr;  ///< null if all the bytes are alike
        bool member = false;         ///< what they then are
    };

    static Place whole(u64 size) {
        const int bits = size <= page_bytes ? 0 : static_cast<int>(std::bit_width(size - 1)) - page_shift;
        return {0, size, page_shift + (bits + branch_shift - 1) / branch_shift * branch_shift};
    }
    static const Branch& branch_of(const Part& part) { return *static_cast<const Branch*>(part.below.get()); }

    static Leaf leaf_at(const ByteSet& set, u64 byte) {
        const Part* part = &set.root_;
        int shift = whole(set.size_).shift;
        while (part->below && shift != page_shift) {
            shift -= branch_shift;
            part = &branch_of(*part)[(byte >> shift) % branch_parts];
        }
        if (part == &set.root_)
            return {whole(set.size_), static_cast<const Page*>(part->below.get()), part->count != 0};
        const u64 first = byte >> shift << shift;
        return {{first, std::min(first + (u64{1} << shift), set.size_), shift},
                static_cast<const Page*>(part->below.get()),
                part->count != 0};
    }

    static Page bits_of(const Part& part, Place place) {
        if (part.below) return *static_cast<const Page*>(part.below.get());
        Page bits{};
        for_each_word(0, part.count == 0 ? 0 : place.bytes(), [&bits](u64 word, u64 mask) { bits[word] = mask; });
        return bits;
    }

    /// A part below `part`, which may be empty or full and so have none of its own.
    static Part child_of(const Part& part, Place place, u64 slot) {
        return part.below ? branch_of(part)[slot] : Part{part.count == 0 ? 0 : place.child(slot).bytes()};
    }

    // These give the part a page or a branch that nothing else shares.
    static Page& own_page(Part& part, Place place) {
        if (part.below.use_count() != 1) part.below = std::make_shared<Page>(bits_of(part, place));
        return *static_cast<Page*>(part.below.get());
    }
    static Branch& own_branch(Part& part, Place place) {
        if (part.below.use_count() != 1) {
            auto branch = std::make_shared<Branch>();
            for (u64 slot = 0; slot < place.slots(); ++slot) (*branch)[slot] = child_of(part, place, slot);
            part.below = std::move(branch);
        }
        return *static_cast<Branch*>(part.below.get());
    }

    /// Goes down to the parts that `range` meets. `edit(part, place)` returns false to go further down, which it must
    /// not do at a page.
    template <class Edit>
    static void change(Part& part, Place place, ByteRun range, const Edit& edit) {
        if (!edit(part, place)) {
            Branch& branch = own_branch(part, place);
            const u64 last = place.slot_of(std::min(range.end, place.end) - 1);
            for (u64 slot = place.slot_of(std::max(range.first, place.first)); slot <= last; ++slot) {
                part.count -= branch[slot].count;
                change(branch[slot], place.child(slot), range, edit);
                part.count += branch[slot].count;
            }
        }
        if (part.count == 0 || part.count == place.bytes()) part.below.reset();
    }

    static void assign_in_page(Part& part, Place place, ByteRun run, bool member) {
        Page& page = own_page(part, place);
        const u64 first = std::max(run.first, place.first);
        for_each_word(first - place.first, std::min(run.end, place.end) - first, [&](u64 word, u64 mask) {
            const u64 changed = (member ? ~page[word] : page[word]) & mask;
            page[word] ^= changed;
            part.count = member ? part.count + ones(changed) : part.count - ones(changed);
        });
    }

    static void note_edges(ByteSet& set, ByteRun run) {
        for (const u64 edge : {run.first, run.end}) {
            const bool fits = set.grain_ == 1 || edge == set.size_ || (set.grain_ != 0 && edge % set.grain_ == 0);
            if (!fits) set.grain_ = std::gcd(set.grain_, edge);
        }
    }

    static u64 count_in(const Part& part, Place place, ByteRun range) {
        const u64 first = std::max(range.first, place.first), end = std::min(range.end, place.end);
        if (!part.below) return part.count == 0 ? 0 : end - first;
        if (end - first == place.bytes()) return part.count;
        u64 count = 0;
        if (place.is_page()) {
            const Page& page = *static_cast<const Page*>(part.below.get());
            for_each_word(first - place.first, end - first,
                          [&](u64 word, u64 mask) { count += ones(page[word] & mask); });
            return count;
        }
        for (u64 slot = place.slot_of(first); slot <= place.slot_of(end - 1); ++slot)
            count += count_in(branch_of(part)[slot], place.child(slot), range);
        return count;
    }

    static bool are_equal(const Part& a, const Part& b, Place place) {
        if (a.count != b.count || a.below == b.below) return a.count == b.count;
        if (place.is_page())
            return *static_cast<const Page*>(a.below.get()) == *static_cast<const Page*>(b.below.get());
        for (u64 slot = 0; slot < place.slots(); ++slot) {
            if (!are_equal(branch_of(a)[slot], branch_of(b)[slot], place.child(slot))) return false;
        }
        return true;
    }

    static void list_without(const Part& a, const Part& b, Place place, std::vector<ByteRun>& runs) {
        const auto append = [&runs](u64 first, u64 end) {
            if (runs.empty() || runs.back().end != first) runs.push_back({first});
            runs.back().end = end;
        };
        if (a.count == 0 || b.count == place.bytes() || (a.below && a.below == b.below)) return;
        if (!a.below && !b.below) return append(place.first, place.end);
        if (!place.is_page()) {
            for (u64 slot = 0; slot < place.slots(); ++slot)
                list_without(child_of(a, place, slot), child_of(b, place, slot), place.child(slot), runs);
            return;
        }
        const Page own = bits_of(a, place), other = bits_of(b, place);
        for (u64 word = 0; word < page_words; ++word) {
            for (u64 left = own[word] & ~other[word]; left != 0;) {
                const int first = std::countr_zero(left), end = first + std::countr_one(left >> first);
                append(place.first + word * 64 + first, place.first + word * 64 + end);
                left = end == 64 ? 0 : left >> end << end;
            }
        }
    }

    static void visit(const Part& part, Place place, const MemoryVisitor& visitor) {
        if (!part.below || !visitor(part.below.get(), place.is_page() ? sizeof(Page) : sizeof(Branch))) return;
        for (u64 slot = 0; !place.is_page() && slot < place.slots(); ++slot)
            visit(branch_of(part)[slot], place.child(slot), visitor);
    }
};

u64 ByteSet::count_in(u64 first, u64 bytes) const {
    return bytes == 0 ? 0 : Tree::count_in(root_, Tree::whole(size_), {first, first + bytes});
}

u64 ByteSet::count_elements(u64 first, u64 count, u64 element_bytes) const {
    if (!root_.below || grain_ % element_bytes == 0)
        return count_in(first * element_bytes, count * element_bytes) / element_bytes;
    const u64 end = (first + count) * element_bytes;
    u64 elements = 0;
    for (u64 at = find(first * element_bytes, true, end); at < end;) {
        const u64 next = ceil_div(find(at, false, end), element_bytes);
        elements += next - at / element_bytes;
        at = find(next * element_bytes, true, end);
    }
    return elements;
}

bool ByteSet::has_each(std::span<const i64> firsts, u64 bytes) const {
    if (!root_.below) return full() || firsts.empty();
    u64 members = ~u64{0};
    Tree::Leaf leaf;
    for (const u64 first : firsts) {
        if (first - leaf.place.first >= leaf.place.bytes()) leaf = Tree::leaf_at(*this, first);
        if (leaf.page == nullptr && !leaf.member) return false;
        if (leaf.page != nullptr) members &= (*leaf.page)[first / 64 % Tree::page_words] >> first % 64;
    }
    return ~members << (64 - bytes) == 0;
}

void ByteSet::assign(u64 first, u64 bytes, bool member) {
    const ByteRun run = {first, first + bytes};
    if (find(first, !member, run.end) == run.end) return;
    if (!root_.below) grain_ = 0;
    Tree::note_edges(*this, run);
    Tree::change(root_, Tree::whole(size_), run, [run, member](Part& part, Tree::Place place) {
        const u64 count = member ? place.bytes() : 0;
        if (run.first <= place.first && place.end <= run.end) part.count = count;
        if (part.count == count) return true;
        if (place.is_page()) Tree::assign_in_page(part, place, run, member);
        return place.is_page();
    });
}

void ByteSet::add(std::span<const ByteRun> runs) {
    while (!runs.empty() && !full()) {
        // One walk serves all the runs of a page.
        const u64 page_end = (runs[0].first / page_bytes + 1) * page_bytes;
        std::size_t count = 1;
        while (count < runs.size() && runs[count].end <= page_end) ++count;
        const std::span<const ByteRun> near = runs.first(count);
        runs = runs.subspan(count);
        const auto is_new = [this](ByteRun run) { return find(run.first, false, run.end) != run.end; };
        if (count == 1) assign(near[0].first, near[0].end - near[0].first, true);
        if (count == 1 || std::ranges::none_of(near, is_new)) continue;
        for (const ByteRun& run : near) Tree::note_edges(*this, run);
        Tree::change(root_, Tree::whole(size_), {near[0].first, page_end}, [near](Part& part, Tree::Place place) {
            if (!place.is_page()) return false;
            for (const ByteRun& run : near) Tree::assign_in_page(part, place, run, true);
            return true;
        });
    }
}

ByteSet::Page ByteSet::page(u64 number) const {
    const u64 first = number * page_bytes;
    const Tree::Leaf leaf = Tree::leaf_at(*this, first);
    if (leaf.page != nullptr) return *leaf.page;
    return Tree::bits_of({leaf.member ? 1U : 0U}, {first, std::min(first + page_bytes, size_)});
}

void ByteSet::set_page(u64 number, const Page& bits) {
    grain_ = 1;
    const ByteRun range = {number * page_bytes, (number + 1) * page_bytes};
    Tree::change(root_, Tree::whole(size_), range, [&bits](Part& part, Tree::Place place) {
        if (!place.is_page()) return false;
        part = {0, std::make_shared<Page>(bits)};
        for (const u64 word : bits) part.count += ones(word);
        return true;
    });
}

void ByteSet::copy(u64 first, const ByteSet& other, u64 other_first, u64 bytes) {
    if (&other == this) return copy(first, ByteSet(other), other_first, bytes);
    for (u64 done = 0; done < bytes;) {
        const bool member = other.has_any(other_first + done, 1);
        const u64 end = other.find(other_first + done, !member, other_first + bytes) - other_first;
        assign(first + done, end - done, member);
        done = end;
    }
}

u64 ByteSet::find(u64 first, bool member, u64 end) const {
    for (const u64 stop = std::min(end, size_); first < stop;) {
        const Tree::Leaf leaf = Tree::leaf_at(*this, first);
        if (leaf.page == nullptr && leaf.member == member) return first;
        const u64 words_end = leaf.page == nullptr ? 0 : ceil_div(std::min(leaf.place.end, stop), 64);
        for (u64 word = first / 64, mask = ~u64{0} << first % 64; word < words_end; ++word, mask = ~u64{0}) {
            const u64 bits = (*leaf.page)[word % Tree::page_words], found = (member ? bits : ~bits) & mask;
            if (found != 0) return std::min(word * 64 + std::countr_zero(found), end);
        }
        first = leaf.place.end;
    }
    return end;
}

bool ByteSet::operator==(const ByteSet& other) const {
    return size_ == other.size_ && Tree::are_equal(root_, other.root_, Tree::whole(size_));
}

std::vector<ByteRun> ByteSet::without(const ByteSet& other) const {
    std::vector<ByteRun> runs;
    Tree::list_without(root_, other.root_, Tree::whole(size_), runs);
    return runs;
}

void ByteSet::visit_memory(const MemoryVisitor& visitor) const { Tree::visit(root_, Tree::whole(size_), visitor); }

}  // namespace gridlens
