#include "server/gpu/worker/gl.h"

#include <fmt/core.h>

#include <array>
#include <stdexcept>

namespace rasterd {
namespace {

constexpr const char* kVersion = "#version 450 core\n";
constexpr const char* kSampleGlsl =
#include "embedded/sample.glsl.inc"
    ;
constexpr const char* kOneLargeTriangle =
#include "embedded/whole_target.vert.inc"
    ;

GlObject NewAttachment(GLenum format, int width, int height, int samples) {
  GlObject texture = NewTexture(samples == 1 ? GL_TEXTURE_2D : GL_TEXTURE_2D_MULTISAMPLE);
  if (samples == 1) {
    GL(TextureStorage2D)(texture, 1, format, width, height);
  } else {
    GL(TextureStorage2DMultisample)(texture, samples, format, width, height, GL_TRUE);
  }
  return texture;
}

GlObject NewFramebuffer() {
  GLuint name = 0;
  GL(CreateFramebuffers)(1, &name);
  return {name, GL(DeleteFramebuffers)};
}

[[noreturn]] void ThrowRefusal(const char* what, GLuint object, PFNGLGETSHADERINFOLOGPROC get_log) {
  std::array<char, 400> log{};
  get_log(object, log.size(), nullptr, log.data());
  throw std::runtime_error(fmt::format("the driver refused {} ({})", what, log.data()));
}

void Attach(GLuint program, GLenum stage, const char* prelude, const char* text) {
  const GLuint shader = GL(CreateShader)(stage);
  const std::array parts = {kVersion, prelude, text};
  GL(ShaderSource)(shader, parts.size(), parts.data(), nullptr);
  GL(CompileShader)(shader);
  GLint compiled = GL_FALSE;
  GL(GetShaderiv)(shader, GL_COMPILE_STATUS, &compiled);
  if (compiled == GL_FALSE) ThrowRefusal("a shader", shader, GL(GetShaderInfoLog));
  GL(AttachShader)(program, shader);
}

}  // namespace

GlObject NewTexture(GLenum target) {
  GLuint name = 0;
  GL(CreateTextures)(target, 1, &name);
  return {name, GL(DeleteTextures)};
}

GlObject NewBuffer(ByteView content) {
  GLuint name = 0;
  GL(CreateBuffers)(1, &name);
  GL(NamedBufferData)(name, std::ssize(content), content.data(), GL_STATIC_DRAW);
  return {name, GL(DeleteBuffers)};
}

Target::Target(int target_width, int target_height, int samples)
    : width(target_width),
      height(target_height),
      color(NewAttachment(GL_RGBA32UI, width, height, samples)),
      depth(NewAttachment(GL_DEPTH_COMPONENT32F, width, height, samples)),
      framebuffer(NewFramebuffer()) {
  GL(NamedFramebufferTexture)(framebuffer, GL_COLOR_ATTACHMENT0, color, 0);
  GL(NamedFramebufferTexture)(framebuffer, GL_DEPTH_ATTACHMENT, depth, 0);
  Use();
  constexpr std::array<GLuint, 4> kNothing = {};
  constexpr float kFarthest = 0;
  GL(ClearBufferuiv)(GL_COLOR, 0, kNothing.data());
  GL(ClearBufferfv)(GL_DEPTH, 0, &kFarthest);
}

void Target::Use() const {
  GL(BindFramebuffer)(GL_FRAMEBUFFER, framebuffer);
  GL(Viewport)(0, 0, width, height);
}

void Target::Read(void* place) const {
  Use();
  GL(ReadPixels)(0, 0, width, height, GL_RGBA_INTEGER, GL_UNSIGNED_INT, place);
}

GLuint LinkProgram(const char* vertex_shader, const char* fragment_shader) {
  const GLuint program = GL(CreateProgram)();
  Attach(program, GL_VERTEX_SHADER, "", vertex_shader);
  Attach(program, GL_FRAGMENT_SHADER, kSampleGlsl, fragment_shader);
  GL(LinkProgram)(program);
  GLint linked = GL_FALSE;
  GL(GetProgramiv)(program, GL_LINK_STATUS, &linked);
  if (linked == GL_FALSE) ThrowRefusal("to link a program", program, GL(GetProgramInfoLog));
  return program;
}

GLuint LinkWholeTargetProgram(const char* fragment_shader) {
  return LinkProgram(kOneLargeTriangle, fragment_shader);
}

void DrawEverywhere() {
  GL(Disable)(GL_DEPTH_TEST);
  GL(Disable)(GL_CULL_FACE);
  GL(DrawArrays)(GL_TRIANGLES, 0, 3);
}

GLint GlInteger(GLenum name) {
  std::array<GLint, 2> values = {};
  GL(GetIntegerv)(name, values.data());
  return values[0];
}

void ThrowIfGlFailed() {
  const GLenum error = GL(GetError)();
  if (error == GL_OUT_OF_MEMORY) throw std::runtime_error("the driver ran out of memory");
  if (error != GL_NO_ERROR) {
    throw std::runtime_error(fmt::format("the driver reported OpenGL error {:#x}", error));
  }
}

}  // namespace rasterd
