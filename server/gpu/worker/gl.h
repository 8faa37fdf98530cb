#pragma once
#define EGL_NO_X11
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <GL/glcorearb.h>

#include <span>
#include <utility>

#include "core/base/buffer.h"

// GL(Clear) is glClear, from EGL: a machine with no display may have no other GL library.
#define GL(name)                                                              \
  ([] {                                                                       \
    static const auto function =                                              \
        reinterpret_cast<decltype(&gl##name)>(eglGetProcAddress("gl" #name)); \
    return function;                                                          \
  }())

// Failures are thrown as std::runtime_error, with a clause for GpuStatus.
namespace rasterd {

// Owns one GL object.
class GlObject {
 public:
  using Delete = void (*)(GLsizei, const GLuint*);

  GlObject(GLuint name, Delete destroy) : name_(name), destroy_(destroy) {}
  GlObject(GlObject&& other) noexcept
      : name_(std::exchange(other.name_, 0)), destroy_(other.destroy_) {}
  ~GlObject() { destroy_(1, &name_); }

  operator GLuint() const { return name_; }

 private:
  GLuint name_;
  Delete destroy_;
};

GlObject NewTexture(GLenum target);
GlObject NewBuffer(ByteView content);

// A framebuffer of GpuSamples, with a float depth.
struct Target {
  Target(int target_width, int target_height, int samples);

  // Binds it, and sets the viewport to all of it.
  void Use() const;
  // Of a target with one sample.
  void Read(void* place) const;

  int width, height;
  GlObject color, depth, framebuffer;
};

// The fragment shader follows sample.glsl. A program is kept for the life of the process.
GLuint LinkProgram(const char* vertex_shader, const char* fragment_shader);
// For DrawEverywhere.
GLuint LinkWholeTargetProgram(const char* fragment_shader);
// Runs the current program once for each pixel of the current target.
void DrawEverywhere();

GLint GlInteger(GLenum name);
void ThrowIfGlFailed();

}  // namespace rasterd
