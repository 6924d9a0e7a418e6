#include "app/render/resolver.h"

#include <fmt/format.h>

#include <bit>

#include "app/picture/cell_rule.h"
#include "app/render/shared_buffers.h"
#include "app/render/software_resolve.h"
#include "gpu/record/recycled_store.h"

namespace gridlens::render {

using picture::Bands;
using picture::Sheet;

namespace {

constexpr u64 most_pages = 8;
constexpr u64 fold = 8192, compute_group = 128;

void set_sheet(const Pass& pass, const Sheet& sheet) {
    const picture::Lattice& lattice = sheet.lattice;
    const auto [grid, block, shared] = sheet.shape;
    pass.set("lead", sheet.lead);
    pass.set("count", sheet.count);
    pass.set("filled", sheet.filled);
    pass.set("unwritten", sheet.unwritten);
    pass.set("fault_flags", sheet.fault_flags);
    pass.set("slice_cells", lattice.x.cells, lattice.y.cells);
    pass.set("slice_shift", std::countr_zero(lattice.x.stride()), std::countr_zero(lattice.y.stride()));
    pass.set("tile_size", lattice.x.tile, lattice.y.tile);
    pass.set("slice_tiles", lattice.x.cells / lattice.x.tile, lattice.y.cells / lattice.y.tile);
    pass.set("slices_across", lattice.x.slices);
    pass.set("tile_depth", lattice.depth);
    pass.set("tile_cells", lattice.tile_cells);
    pass.set("tiles", lattice.tiles);
    pass.set("grid", grid.x, grid.y, grid.z);
    pass.set("block", block.x, block.y, block.z);
    pass.set("colouring", sheet.colouring);
    pass.set("seed", grid.count() > 1 ? sheet.order.seed : 0);
    pass.set("shuffle_bits", (std::bit_width(grid.count() - 1) + 1) / 2);
}

GlObject band_indices(const Bands& bands) {
    const std::size_t width = std::max(bands.columns.size(), bands.rows.size());
    std::vector<u32> indices(2 * width);
    for (std::size_t i = 0; i < bands.columns.size(); ++i) indices[i] = static_cast<u32>(bands.columns[i].index);
    for (std::size_t i = 0; i < bands.rows.size(); ++i) indices[width + i] = static_cast<u32>(bands.rows[i].index);
    return make_texture(word_format, width, 2, indices.data());
}

bool same_cells(const Bands& a, const Bands& b) {
    const auto index = &picture::Band::index;
    return a.merge == b.merge && std::ranges::equal(a.columns, b.columns, {}, index, index) &&
           std::ranges::equal(a.rows, b.rows, {}, index, index);
}

}  // namespace

struct Resolver::Level {
    u64 width = 0, height = 0;
    u64 texels = 0;  ///< that the textures have room for
    GlObject codes, since;
};

struct Resolver::Pages {
    u64 page_bytes = 0;
    std::vector<GlObject> buffers;  ///< none where the GPU engine wrote into GL buffers of its own
    std::vector<GlObject> textures;
};

struct Resolver::Pyramid {
    std::shared_ptr<const Sheet> sheet;
    std::shared_ptr<Pages> pages;
    u64 outside_count = 0;
    GlObject outside_buffer, outside;
    std::vector<Level> levels;  ///< of squares with 4, 16, 64, ... cells a side
    bool used = true;
};

struct Resolver::Resolved {
    std::shared_ptr<const Sheet> sheet;
    Bands bands;
    GlObject codes;
    bool used = true;
};

Resolver::Resolver(u64 page_bytes_limit, Reduction reduction)
    : page_bytes_(make_shared_buffers(page_bytes_limit)->page_bytes()),
      computes_(GLAD_GL_VERSION_4_3 != 0 && reduction == Reduction::Compute) {}

Resolver::~Resolver() { glFinish(); }

std::shared_ptr<Resolver::Pages> Resolver::pages_of(const std::shared_ptr<const Store>& store) {
    for (const Pyramid& pyramid : pyramids_) {
        if (pyramid.sheet->cells == store) return pyramid.pages;
    }
    auto pages = std::make_shared<Pages>();
    std::vector<u32> names(store->gl_pages().begin(), store->gl_pages().end());
    pages->page_bytes = names.empty() ? page_bytes_ : store->gl_page_bytes();
    if (ceil_div(store->bytes(), pages->page_bytes) > most_pages) {
        throw Unsupported(fmt::format("This OpenGL driver can draw {} cells at most.",
                                      most_pages * pages->page_bytes / sizeof(ThreadCell)));
    }
    if (names.empty()) {
        // The simulator keeps its cells in a short form, so this is mostly a copy, which lasts as long as `whole`.
        const std::shared_ptr<const Store> whole = in_one_piece(store);
        std::span<const std::byte> rest(whole->host_data(), whole->bytes());
        do {
            const std::size_t size = std::min<u64>(rest.size(), page_bytes_);
            names.push_back(pages->buffers.emplace_back(make_buffer(rest.first(size))).name());
            rest = rest.subspan(size);
        } while (!rest.empty());
    }
    for (const u32 name : names) pages->textures.push_back(make_buffer_texture(name, GL_RGBA32UI));
    return pages;
}

Resolver::Pyramid& Resolver::pyramid_of(const std::shared_ptr<const Sheet>& sheet) {
    for (Pyramid& pyramid : pyramids_) {
        if (!same_but_for_time(*pyramid.sheet, *sheet)) continue;
        pyramid.used = true;
        return pyramid;
    }
    const std::vector<u32> owners = outside_owners(*sheet);
    Pyramid pyramid = {sheet, pages_of(sheet->cells), owners.size(), make_buffer(std::as_bytes(std::span(owners)))};
    pyramid.outside = make_buffer_texture(pyramid.outside_buffer.name(), GL_R32UI);
    return pyramids_.emplace_back(std::move(pyramid));
}

Pass Resolver::pass_over(Pyramid& pyramid, std::size_t level, std::string_view shader) {
    const std::size_t pages = level == 0 ? std::bit_ceil(pyramid.pages->textures.size()) : 0;
    const std::string defines = fmt::format("#define PAGES {}\n#define MEMORY {}\n#define FOLD {}u\n#define GROUP {}",
                                            pages, pyramid.sheet->buffer ? 1 : 0, fold, computes_ ? compute_group : 0);
    GlObject& program = programs_[defines + std::string(shader)];
    if (program.name() == 0) {
        program = make_program(defines, {"code.glsl", level == 0 ? "cell.glsl" : "level.glsl", shader},
                               computes_ ? GL_COMPUTE_SHADER : GL_FRAGMENT_SHADER);
    }
    Pass pass(program);
    if (level > 0) {
        const Level& source = pyramid.levels[level - 1];
        pass.bind("level_codes", source.codes);
        pass.bind("level_since", source.since);
        pass.set("level_size", source.width, source.height);
        return pass;
    }
    const std::vector<GlObject>& textures = pyramid.pages->textures;
    for (std::size_t page = 0; page < pages; ++page)
        pass.bind(fmt::format("pages[{}]", page), textures[std::min(page, textures.size() - 1)], GL_TEXTURE_BUFFER);
    pass.set("page_shift", std::countr_zero(pyramid.pages->page_bytes / sizeof(ThreadCell)));
    pass.bind("outside", pyramid.outside, GL_TEXTURE_BUFFER);
    pass.set("outside_count", pyramid.outside_count);
    set_sheet(pass, *pyramid.sheet);
    return pass;
}

void Resolver::fill_images(const Pass& pass, std::initializer_list<Pass::Image> images, u64 width, u64 height) const {
    // A driver takes longer to set up a framebuffer than to run these shaders.
    if (computes_) return pass.compute_into(images, ceil_div(width, compute_group), height);
    pass.draw_into(images, width, height);
}

Resolver::Level Resolver::make_level(u64 texels) {
    const auto spare = std::ranges::find_if(spare_levels_, [texels](const Level& level) {
        return level.texels >= texels && level.texels <= 2 * texels + fold;
    });
    if (spare != spare_levels_.end()) {
        Level level = std::move(*spare);
        spare_levels_.erase(spare);
        return level;
    }
    // With some room to grow.
    const u64 rows = ceil_div(texels + texels / 8, fold);
    return {.texels = rows * fold,
            .codes = make_texture(four_word_format, fold, rows, nullptr),
            .since = make_texture(four_word_format, fold, rows, nullptr)};
}

void Resolver::add_level(Pyramid& pyramid) {
    const u64 side = u64{4} << (2 * pyramid.levels.size());
    const u64 across = ceil_div(pyramid.sheet->lattice.x.slots(), side),
              down = ceil_div(pyramid.sheet->lattice.y.slots(), side);
    Level level = make_level(across * down);
    level.width = across;
    level.height = down;
    const u64 width = std::min(across * down, fold), height = ceil_div(across * down, fold);
    const Pass pass = pass_over(pyramid, pyramid.levels.size(), "reduce.glsl");
    pass.set("size", across, down);
    pass.set("side", 4);
    fill_images(pass, {{&level.codes, four_word_format}, {&level.since, four_word_format}}, width, height);
    pyramid.levels.push_back(std::move(level));
}

const GlObject& Resolver::resolve(const std::shared_ptr<const Sheet>& sheet, const Bands& bands) {
    Pyramid& pyramid = pyramid_of(sheet);
    for (Resolved& old : resolved_) {
        if (!same_sheet(*old.sheet, *sheet) || !same_cells(old.bands, bands)) continue;
        old.used = true;
        return old.codes;
    }
    const auto level = static_cast<std::size_t>(std::countr_zero(bands.merge) / 2);
    while (pyramid.levels.size() < level) add_level(pyramid);

    const u64 width = bands.columns.size(), height = bands.rows.size();
    GlObject codes = make_texture(byte_format, width, height, nullptr);
    const GlObject indices = band_indices(bands);
    const GlObject patches = make_texture(byte_format, width, height, picture::resolve_patches(*sheet, bands).data());
    Pass pass = pass_over(pyramid, level, "resolve.glsl");
    pass.bind("band_indices", indices);
    pass.bind("patches", patches);
    pass.set("side", bands.merge >> (2 * level));
    pass.set("finished", sheet->finished.value_or(picture::no_block));
    fill_images(pass, {{&codes, byte_format}}, width, height);
    return resolved_.emplace_back(Resolved{sheet, bands, std::move(codes)}).codes;
}

std::optional<picture::TileChanges> Resolver::find_tile_changes(const std::shared_ptr<const Sheet>& sheet, Dim3 tile) {
    if (!computes_) return picture::find_tile_changes(sheet, tile);
    constexpr std::size_t room = picture::most_tile_changes + 1;
    std::array<std::array<u32, room>, 3> found{};
    const GlObject table = make_texture(word_format, room, found.size(), found.data());
    const picture::Lattice& lattice = sheet->lattice;
    const Pass pass = pass_over(pyramid_of(sheet), 0, "survey.comp");
    pass.set("box", lattice.x.cells, lattice.y.cells, lattice.x.slices);
    pass.set("period", tile.x, tile.y, tile.z);
    const u64 groups = ceil_div(lattice.x.cells * lattice.y.cells * lattice.x.slices, compute_group);
    pass.compute_into({{&table, word_format}}, std::min(groups, fold), ceil_div(groups, fold));
    glBindTexture(GL_TEXTURE_2D, table.name());
    glGetTexImage(GL_TEXTURE_2D, 0, word_format.layout, word_format.type, found.data());
    picture::TileChanges changes;
    for (std::size_t axis = 0; axis < found.size(); ++axis) {
        if (found.at(axis).back() != 0) return std::nullopt;
        changes.at(axis).assign(found.at(axis).begin(), std::ranges::find(found.at(axis), 0U));
        std::ranges::sort(changes.at(axis));
    }
    return changes;
}

void Resolver::end_frame() {
    const auto goes = [](auto& entry) { return !std::exchange(entry.used, false); };
    resolved_.remove_if(goes);
    if (!std::ranges::all_of(pyramids_, &Pyramid::used)) spare_levels_.clear();
    for (Pyramid& entry : pyramids_) {
        if (entry.used) continue;
        // The GPU engine takes its buffers back once the record is dropped, on another context that would not wait.
        if (!entry.sheet->cells->gl_pages().empty()) glFinish();
        std::ranges::move(entry.levels, std::back_inserter(spare_levels_));
    }
    pyramids_.remove_if(goes);
}

}  // namespace gridlens::render
