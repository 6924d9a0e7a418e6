// Move-only owners of GL objects. All need the context that made them, or one that shares with it, to be current.
#pragma once

#include <glad/glad.h>

#include <array>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "gpu/base/numbers.h"

namespace gridlens::render {

enum class GlKind : u8 { Buffer, Texture, Framebuffer, VertexArray, Program };

class GlObject {
public:
    GlObject() = default;
    explicit GlObject(GlKind kind);
    GlObject(GlObject&& other) noexcept : kind_(other.kind_), name_(std::exchange(other.name_, 0)) {}
    GlObject& operator=(GlObject&& other) noexcept;
    ~GlObject();

    GLuint name() const { return name_; }

private:
    GlKind kind_ = GlKind::Buffer;
    GLuint name_ = 0;
};

struct Format {
    GLint stored;
    GLenum layout, type;
};
inline constexpr Format byte_format = {GL_R8UI, GL_RED_INTEGER, GL_UNSIGNED_BYTE};
inline constexpr Format word_format = {GL_R32UI, GL_RED_INTEGER, GL_UNSIGNED_INT};
inline constexpr Format four_word_format = {GL_RGBA32UI, GL_RGBA_INTEGER, GL_UNSIGNED_INT};
inline constexpr Format three_float_format = {GL_RGB32F, GL_RGB, GL_FLOAT};
inline constexpr Format colour_format = {GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE};
inline constexpr Format pixel_format = {GL_RGBA8, GL_BGRA, GL_UNSIGNED_INT_8_8_8_8_REV};  ///< 0xAARRGGBB

/// `texels` may be null. These three functions throw Unsupported where the graphics memory is full.
GlObject make_texture(Format format, u64 width, u64 height, const void* texels);
GlObject make_buffer(std::span<const std::byte> bytes);
GlObject make_buffer_texture(GLuint buffer, GLenum format);

/// Joins these files of shaders/ into one shader, after `defines` and shader_prelude(). A GL_FRAGMENT_SHADER is linked
/// with cover.vert, and a GL_COMPUTE_SHADER needs OpenGL 4.3.
GlObject make_program(std::string_view defines, std::initializer_list<std::string_view> files, GLenum kind);

/// Uses a program and sets its inputs by name. A name that the compiler has dropped is passed over.
class Pass {
public:
    explicit Pass(const GlObject& program);

    /// A uint, a uvec2 or a uvec3.
    template <class... Whole>
    void set(const char* name, Whole... parts) const {
        const std::array values = {static_cast<GLuint>(parts)...};
        const std::array setters = {glUniform1uiv, glUniform2uiv, glUniform3uiv};
        std::get<sizeof...(parts) - 1>(setters)(location(name), 1, values.data());
    }
    void set_real(const char* name, float value) const { glUniform1f(location(name), value); }
    void set_real(const char* name, float x, float y) const { glUniform2f(location(name), x, y); }
    void bind(const std::string& name, const GlObject& texture, GLenum target = GL_TEXTURE_2D);

    /// Draws into the framebuffer as it is set up.
    void draw() const;

    struct Image {
        const GlObject* texture;
        Format format;
    };
    /// Draws into this much of the images.
    void draw_into(std::initializer_list<Image> images, u64 width, u64 height) const;
    /// Runs a compute program in so many groups, with the images bound in order.
    void compute_into(std::initializer_list<Image> images, u64 groups_x, u64 groups_y) const;

private:
    GLint location(const char* name) const { return glGetUniformLocation(program_, name); }

    GLuint program_;
    GLint units_ = 0;
};

}  // namespace gridlens::render
