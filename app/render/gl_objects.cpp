#include "app/render/gl_objects.h"

#include <fmt/format.h>

#include <vector>

#include "app/render/shader_prelude.h"
#include "app/resources/resources.h"
#include "gpu/base/error.h"

namespace gridlens::render {
namespace {

void check_memory() {
    if (glGetError() == GL_OUT_OF_MEMORY) throw Unsupported("The graphics memory is too small to draw this launch.");
}

void attach_shader(GLuint program, GLenum kind, std::string_view defines,
                   std::initializer_list<std::string_view> files) {
    std::string text =
        fmt::format("#version {} core\n{}\n{}", kind == GL_COMPUTE_SHADER ? 430 : 330, defines, shader_prelude());
    for (const std::string_view file : files) text += resources::files().at(fmt::format("shaders/{}", file));
    const GLuint shader = glCreateShader(kind);
    const char* source = text.c_str();
    glShaderSource(shader, 1, &source, nullptr);
    glCompileShader(shader);
    GLint compiled = GL_FALSE;
    std::array<char, 2048> log{};
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    glGetShaderInfoLog(shader, log.size(), nullptr, log.data());
    glAttachShader(program, shader);
    glDeleteShader(shader);
    if (compiled == GL_FALSE)
        throw Unsupported(fmt::format("This OpenGL driver cannot compile {}: {}", *std::prev(files.end()), log.data()));
}

}  // namespace

GlObject::GlObject(GlKind kind) : kind_(kind) {
    switch (kind) {
        case GlKind::Buffer: glGenBuffers(1, &name_); break;
        case GlKind::Texture: glGenTextures(1, &name_); break;
        case GlKind::Framebuffer: glGenFramebuffers(1, &name_); break;
        case GlKind::VertexArray: glGenVertexArrays(1, &name_); break;
        case GlKind::Program: name_ = glCreateProgram(); break;
    }
}

GlObject& GlObject::operator=(GlObject&& other) noexcept {
    std::swap(kind_, other.kind_);
    std::swap(name_, other.name_);
    return *this;
}

GlObject::~GlObject() {
    if (name_ == 0) return;
    switch (kind_) {
        case GlKind::Buffer: glDeleteBuffers(1, &name_); break;
        case GlKind::Texture: glDeleteTextures(1, &name_); break;
        case GlKind::Framebuffer: glDeleteFramebuffers(1, &name_); break;
        case GlKind::VertexArray: glDeleteVertexArrays(1, &name_); break;
        case GlKind::Program: glDeleteProgram(name_); break;
    }
}

GlObject make_texture(Format format, u64 width, u64 height, const void* texels) {
    GlObject texture(GlKind::Texture);
    glBindTexture(GL_TEXTURE_2D, texture.name());
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    glTexImage2D(GL_TEXTURE_2D, 0, format.stored, static_cast<GLsizei>(width), static_cast<GLsizei>(height), 0,
                 format.layout, format.type, texels);
    check_memory();
    return texture;
}

GlObject make_buffer(std::span<const std::byte> bytes) {
    static constexpr std::array<std::byte, 16> one_cell{};  // a texture needs something behind it
    if (bytes.empty()) bytes = one_cell;
    GlObject buffer(GlKind::Buffer);
    glBindBuffer(GL_TEXTURE_BUFFER, buffer.name());
    glBufferData(GL_TEXTURE_BUFFER, static_cast<GLsizeiptr>(bytes.size()), bytes.data(), GL_STATIC_DRAW);
    glBindBuffer(GL_TEXTURE_BUFFER, 0);
    check_memory();
    return buffer;
}

GlObject make_buffer_texture(GLuint buffer, GLenum format) {
    GlObject texture(GlKind::Texture);
    glBindTexture(GL_TEXTURE_BUFFER, texture.name());
    glTexBuffer(GL_TEXTURE_BUFFER, format, buffer);
    return texture;
}

GlObject make_program(std::string_view defines, std::initializer_list<std::string_view> files, GLenum kind) {
    GlObject program(GlKind::Program);
    if (kind == GL_FRAGMENT_SHADER) attach_shader(program.name(), GL_VERTEX_SHADER, "", {"cover.vert"});
    attach_shader(program.name(), kind, defines, files);
    glLinkProgram(program.name());
    GLint linked = GL_FALSE;
    std::array<char, 2048> log{};
    glGetProgramiv(program.name(), GL_LINK_STATUS, &linked);
    glGetProgramInfoLog(program.name(), log.size(), nullptr, log.data());
    if (linked == GL_FALSE) throw Unsupported(fmt::format("This OpenGL driver cannot link a shader: {}", log.data()));
    return program;
}

Pass::Pass(const GlObject& program) : program_(program.name()) { glUseProgram(program_); }

void Pass::bind(const std::string& name, const GlObject& texture, GLenum target) {
    // Unit 0 is left for making textures, and for Dear ImGui.
    glActiveTexture(GL_TEXTURE0 + ++units_);
    glBindTexture(target, texture.name());
    glActiveTexture(GL_TEXTURE0);
    glUniform1i(location(name.c_str()), units_);
}

void Pass::draw() const {
    const GlObject no_vertices(GlKind::VertexArray);
    glUseProgram(program_);
    glBindVertexArray(no_vertices.name());
    glDrawArrays(GL_TRIANGLES, 0, 3);
    glBindVertexArray(0);
}

void Pass::draw_into(std::initializer_list<Image> images, u64 width, u64 height) const {
    const GlObject framebuffer(GlKind::Framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer.name());
    std::vector<GLenum> attachments;
    for (const Image& image : images) {
        attachments.push_back(GL_COLOR_ATTACHMENT0 + static_cast<GLenum>(attachments.size()));
        glFramebufferTexture2D(GL_FRAMEBUFFER, attachments.back(), GL_TEXTURE_2D, image.texture->name(), 0);
    }
    glDrawBuffers(static_cast<GLsizei>(attachments.size()), attachments.data());
    glDisable(GL_BLEND);
    glDisable(GL_SCISSOR_TEST);
    glViewport(0, 0, static_cast<GLsizei>(width), static_cast<GLsizei>(height));
    draw();
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
}

void Pass::compute_into(std::initializer_list<Image> images, u64 groups_x, u64 groups_y) const {
    GLuint unit = 0;
    for (const auto& [texture, format] : images)
        glBindImageTexture(unit++, texture->name(), 0, GL_FALSE, 0, GL_READ_WRITE, format.stored);
    glUseProgram(program_);
    glDispatchCompute(static_cast<GLuint>(groups_x), static_cast<GLuint>(groups_y), 1);
    glMemoryBarrier(GL_TEXTURE_FETCH_BARRIER_BIT | GL_TEXTURE_UPDATE_BARRIER_BIT);
}

}  // namespace gridlens::render
