// Turns a record into the codes of the cells in view, with shaders.
//
// The first time a sheet is seen with merged cells, a pyramid of summaries is built over it. From then on a frame
// costs what its pixels cost, however many threads there are, and so does a step in time.
#pragma once

#include <list>
#include <map>

#include "app/picture/survey.h"
#include "app/render/gl_objects.h"

namespace gridlens::render {

/// What builds the pyramid. On a data-centre GPU, few SMs run any shader but a compute shader. Below OpenGL 4.3, a
/// fragment shader stands in for that.
enum class Reduction : u8 { Compute, Fragment };

class Resolver {
public:
    /// A record that is on the host is uploaded in pages of at most this size.
    explicit Resolver(u64 page_bytes_limit = u64{1} << 29, Reduction reduction = Reduction::Compute);
    Resolver(const Resolver&) = delete;
    Resolver& operator=(const Resolver&) = delete;
    ~Resolver();

    /// A texture with one code for each crossing of bands, which must not be empty. It lasts until end_frame().
    /// Throws Unsupported where this GL cannot hold the record.
    const GlObject& resolve(const std::shared_ptr<const picture::Sheet>& sheet, const picture::Bands& bands);

    /// A picture::FindTileChanges that reads the record where it is, and brings back only the answer. Without compute
    /// shaders, it falls back on the CPU's.
    std::optional<picture::TileChanges> find_tile_changes(const std::shared_ptr<const picture::Sheet>& sheet,
                                                          Dim3 tile);

    /// Frees what was not used since the last call.
    void end_frame();

private:
    struct Level;
    struct Pages;
    struct Pyramid;
    struct Resolved;

    std::shared_ptr<Pages> pages_of(const std::shared_ptr<const Store>& store);
    Pyramid& pyramid_of(const std::shared_ptr<const picture::Sheet>& sheet);
    /// Sets up `shader` to read the record, for level 0, or else that level of the pyramid.
    Pass pass_over(Pyramid& pyramid, std::size_t level, std::string_view shader);
    /// With textures for so many texels: spare ones, if any fit.
    void fill_images(const Pass& pass, std::initializer_list<Pass::Image> images, u64 width, u64 height) const;
    Level make_level(u64 texels);
    void add_level(Pyramid& pyramid);

    u64 page_bytes_;
    bool computes_;
    std::map<std::string, GlObject> programs_;
    std::list<Pyramid> pyramids_;
    std::list<Resolved> resolved_;
    std::list<Level> spare_levels_;  ///< of the pyramids that went last, for a slider's next
};

}  // namespace gridlens::render
