#include "server/gpu/worker/context.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <stdexcept>
#include <string_view>

#include "core/raster/samples.h"
#include "server/gpu/worker/gl.h"
// It needs what gl.h defines.
#include <EGL/eglext.h>

namespace rasterd {
namespace {

bool TryPlatform(EGLenum platform, void* device) {
  EGLDisplay display = eglGetPlatformDisplay(platform, device, nullptr);
  if (!eglInitialize(display, nullptr, nullptr) || !eglBindAPI(EGL_OPENGL_API)) return false;
  constexpr std::array<EGLint, 5> kVersion = {EGL_CONTEXT_MAJOR_VERSION, 4,
                                              EGL_CONTEXT_MINOR_VERSION, 5, EGL_NONE};
  EGLContext context =
      eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, kVersion.data());
  return context != EGL_NO_CONTEXT &&
         eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context);
}

std::string_view Renderer() { return reinterpret_cast<const char*>(GL(GetString)(GL_RENDERER)); }

// Only the name tells: Mesa also draws in software on a device that it has no driver for.
bool DrawsInSoftware() {
  return std::ranges::any_of(
      std::array{"llvmpipe", "softpipe", "SwiftShader"},
      [](const char* name) { return Renderer().find(name) != std::string_view::npos; });
}

bool IsGpuDemanded() {
  const char* choice = std::getenv("RASTERD_GPU");
  return choice != nullptr && std::string_view(choice) == "yes";
}

bool TryGpus() {
  const auto list =
      reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(eglGetProcAddress("eglQueryDevicesEXT"));
  const auto describe = reinterpret_cast<PFNEGLQUERYDEVICESTRINGEXTPROC>(
      eglGetProcAddress("eglQueryDeviceStringEXT"));
  std::array<EGLDeviceEXT, 32> devices{};
  EGLint count = 0;
  if (list == nullptr || !list(devices.size(), devices.data(), &count)) return false;
  for (EGLDeviceEXT device : std::span(devices).first(count)) {
    const char* extensions = describe(device, EGL_EXTENSIONS);
    const bool is_software =
        extensions != nullptr &&
        std::string_view(extensions).find("EGL_MESA_device_software") != std::string_view::npos;
    if (!is_software && TryPlatform(EGL_PLATFORM_DEVICE_EXT, device) && !DrawsInSoftware()) {
      return true;
    }
  }
  return false;
}

bool HasStandardSamples() {
  const SampleLayout& layout = LayoutOf(Antialias::kMsaa4);
  const Target target(1, 1, layout.count);
  bool same = GlInteger(GL_SAMPLES) == layout.count;
  for (int sample = 0; same && sample < layout.count; ++sample) {
    std::array<float, 2> position{};
    GL(GetMultisamplefv)(GL_SAMPLE_POSITION, sample, position.data());
    same = position[0] * kSixteenths == static_cast<float>(layout.points[sample].x) &&
           position[1] * kSixteenths == static_cast<float>(layout.points[sample].y);
  }
  // A driver that cannot multisample can still draw the other modes.
  return GL(GetError)() == GL_NO_ERROR && same;
}

}  // namespace

GpuLimits StartContext() {
  if (!TryGpus() && !TryPlatform(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY)) {
    throw std::runtime_error("no driver offers OpenGL 4.5 without a display");
  }
  if (IsGpuDemanded() && DrawsInSoftware()) {
    throw std::runtime_error(fmt::format(
        "--gpu yes or RASTERD_GPU=yes demands a GPU, and only {} answers, which draws on the CPU",
        Renderer()));
  }
  GLuint vertex_array = 0;
  GL(CreateVertexArrays)(1, &vertex_array);
  GL(BindVertexArray)(vertex_array);
  GpuLimits limits = {.subpixel_bits = GlInteger(GL_SUBPIXEL_BITS),
                      .viewport_side = GlInteger(GL_MAX_VIEWPORT_DIMS),
                      .target_side = std::min(GlInteger(GL_MAX_FRAMEBUFFER_WIDTH),
                                              GlInteger(GL_MAX_FRAMEBUFFER_HEIGHT)),
                      .texture_side = GlInteger(GL_MAX_TEXTURE_SIZE),
                      .standard_samples = HasStandardSamples()};
  Renderer().copy(limits.renderer.data(), limits.renderer.size() - 1);
  return limits;
}

}  // namespace rasterd
