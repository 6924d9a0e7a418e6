#include "app/render/shared_buffers.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "app/render/gl_objects.h"
#include "gpu/base/text.h"

namespace gridlens::render {
namespace {

class SharedBuffers final : public device::GlBuffers {
public:
    explicit SharedBuffers(u64 limit) {
        GLint texels = 0;
        glGetIntegerv(GL_MAX_TEXTURE_BUFFER_SIZE, &texels);
        page_bytes_ = std::bit_floor(std::min(limit, static_cast<u64>(texels) * sizeof(ThreadCell)));
    }

    u64 page_bytes() const override { return page_bytes_; }

    u32 create(u64 bytes) override {
        GLuint buffer = 0;
        glGenBuffers(1, &buffer);
        glBindBuffer(GL_COPY_WRITE_BUFFER, buffer);
        glBufferData(GL_COPY_WRITE_BUFFER, static_cast<GLsizeiptr>(bytes), nullptr, GL_DYNAMIC_COPY);
        glBindBuffer(GL_COPY_WRITE_BUFFER, 0);
        if (glGetError() == GL_OUT_OF_MEMORY) {
            destroy(buffer);
            throw Unsupported(fmt::format("The graphics card has no room for {} more.", byte_size(bytes)));
        }
        return buffer;
    }

    void destroy(u32 buffer) override { glDeleteBuffers(1, &buffer); }

    // Through a staging buffer: a driver that sees a buffer read directly may move it to host memory.
    void read(u32 buffer, u64 offset, std::span<std::byte> into) const override {
        const auto size = static_cast<GLsizeiptr>(into.size());
        const GlObject staging(GlKind::Buffer);
        glBindBuffer(GL_COPY_WRITE_BUFFER, staging.name());
        glBufferData(GL_COPY_WRITE_BUFFER, size, nullptr, GL_STREAM_READ);
        glBindBuffer(GL_COPY_READ_BUFFER, buffer);
        glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, static_cast<GLintptr>(offset), 0, size);
        glGetBufferSubData(GL_COPY_WRITE_BUFFER, 0, size, into.data());
        glBindBuffer(GL_COPY_READ_BUFFER, 0);
    }

    void finish() override { glFinish(); }

private:
    u64 page_bytes_ = 0;
};

}  // namespace

std::shared_ptr<device::GlBuffers> make_shared_buffers(u64 page_bytes_limit) {
    return std::make_shared<SharedBuffers>(page_bytes_limit);
}

}  // namespace gridlens::render
