// gl_baseline: the time an OpenGL driver (normally Mesa's llvmpipe) takes to draw a model.
//
// A timed frame is: clear, draw, resolve (if multisampled), glReadPixels into memory.
// Loading, uploading, shader compilation and PNG encoding are outside it. Textures and the target
// are plain RGBA8, with no sRGB conversion: less work than rasterd does, and llvmpipe's fastest
// case.

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl3.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

#include <algorithm>
#include <assimp/Importer.hpp>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <glm/glm.hpp>
#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/type_ptr.hpp>
#include <limits>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

constexpr const char* kUsage =
    "usage: gl_baseline MODEL [--size WxH] [--samples 1|4] [--frames N] [--warmup N]\n"
    "         [--eye x,y,z] [--target x,y,z] [--fov DEG] [--near N] [--far F]\n"
    "         [--texture PNG] [--cull back|none] [--out PNG]\n"
    "Y is up and --fov is vertical. Without --eye the bounding sphere is framed from (1,0.6,1.4).";

constexpr const char* kVertexShader = R"(
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
uniform mat4 view_projection;
out vec3 v_normal;
#ifdef TEXTURED
layout(location = 2) in vec2 uv;
out vec2 v_uv;
#endif
void main() {
  gl_Position = view_projection * vec4(position, 1.0);
  v_normal = normal;
#ifdef TEXTURED
  v_uv = uv;
#endif
})";

constexpr const char* kFragmentShader = R"(
precision highp float;
in vec3 v_normal;
out vec4 color;
#ifdef TEXTURED
uniform sampler2D albedo_map;
in vec2 v_uv;
#define ALBEDO texture(albedo_map, v_uv).rgb
#else
#define ALBEDO vec3(0.8)
#endif
const vec3 to_light = normalize(vec3(0.4, 0.8, 0.6));
void main() {
  float lambert = max(dot(normalize(v_normal), to_light), 0.0);
  color = vec4(ALBEDO * (0.15 + 0.85 * lambert), 1.0);
})";

struct Options {
  std::string model, texture, out;
  int width = 512, height = 512, samples = 1, frames = 30, warmup = 3;
  float fov_degrees = 40;
  bool cull_back = true;
  std::optional<glm::vec3> eye, target;
  std::optional<float> z_near, z_far;
};

struct Vertex {
  glm::vec3 position, normal;
  glm::vec2 uv;
};

struct Mesh {
  std::vector<Vertex> vertices;
  std::vector<std::uint32_t> indices;
};

struct Camera {
  glm::vec3 eye, target;
  float z_near, z_far;
  glm::mat4 view_projection;
};

void Require(bool ok, const std::string& message) {
  if (!ok) throw std::runtime_error(message);
}

template <class Work>
double Milliseconds(Work&& work) {
  using Clock = std::chrono::steady_clock;
  const auto start = Clock::now();
  work();
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

glm::vec3 ParseVec3(const std::string& text) {
  glm::vec3 v;
  Require(std::sscanf(text.c_str(), "%f,%f,%f", &v.x, &v.y, &v.z) == 3, "not x,y,z: " + text);
  return v;
}

Options ParseOptions(int argc, char** argv) {
  Require(argc >= 2 && argc % 2 == 0 && argv[1][0] != '-', kUsage);
  Options o;
  o.model = argv[1];
  for (int i = 2; i < argc; i += 2) {
    const std::string key = argv[i], value = argv[i + 1];
    if (key == "--size")
      Require(std::sscanf(value.c_str(), "%dx%d", &o.width, &o.height) == 2, "not WxH: " + value);
    else if (key == "--samples" && (value == "1" || value == "4"))
      o.samples = std::stoi(value);
    else if (key == "--frames")
      o.frames = std::stoi(value);
    else if (key == "--warmup")
      o.warmup = std::stoi(value);
    else if (key == "--eye")
      o.eye = ParseVec3(value);
    else if (key == "--target")
      o.target = ParseVec3(value);
    else if (key == "--fov")
      o.fov_degrees = std::stof(value);
    else if (key == "--near")
      o.z_near = std::stof(value);
    else if (key == "--far")
      o.z_far = std::stof(value);
    else if (key == "--texture")
      o.texture = value;
    else if (key == "--cull" && (value == "back" || value == "none"))
      o.cull_back = value == "back";
    else if (key == "--out")
      o.out = value;
    else
      Require(false, "bad option: " + key + " " + value + "\n" + kUsage);
  }
  Require(o.width > 0 && o.height > 0 && o.frames > 0 && o.warmup >= 0, kUsage);
  return o;
}

// Flattens the file into one world-space indexed mesh, in the file's triangle order. Normals are
// rebuilt and unused attributes dropped first, so that vertices weld even in STL triangle soup.
Mesh LoadMesh(const std::string& path, bool keep_uvs) {
  Assimp::Importer importer;
  importer.SetPropertyInteger(AI_CONFIG_PP_RVC_FLAGS,
                              aiComponent_NORMALS | aiComponent_TANGENTS_AND_BITANGENTS |
                                  aiComponent_COLORS | (keep_uvs ? 0 : +aiComponent_TEXCOORDS));
  const aiScene* scene = importer.ReadFile(
      path, aiProcess_RemoveComponent | aiProcess_Triangulate | aiProcess_PreTransformVertices |
                aiProcess_GenSmoothNormals | aiProcess_JoinIdenticalVertices | aiProcess_FlipUVs);
  Require(scene != nullptr, importer.GetErrorString());

  Mesh mesh;
  for (unsigned m = 0; m < scene->mNumMeshes; ++m) {
    const aiMesh& part = *scene->mMeshes[m];
    if (!part.HasNormals()) continue;  // only points or lines
    const auto base = static_cast<std::uint32_t>(mesh.vertices.size());
    for (unsigned v = 0; v < part.mNumVertices; ++v) {
      const aiVector3D p = part.mVertices[v], n = part.mNormals[v];
      const aiVector3D t = part.HasTextureCoords(0) ? part.mTextureCoords[0][v] : aiVector3D();
      mesh.vertices.push_back({{p.x, p.y, p.z}, {n.x, n.y, n.z}, {t.x, t.y}});
    }
    for (unsigned f = 0; f < part.mNumFaces; ++f) {
      const aiFace& face = part.mFaces[f];
      if (face.mNumIndices != 3) continue;
      for (unsigned k = 0; k < 3; ++k) mesh.indices.push_back(base + face.mIndices[k]);
    }
  }
  Require(!mesh.indices.empty(), "no triangles in " + path);
  return mesh;
}

// The bounding sphere is centred on the bounding box and passes through the farthest vertex.
Camera PlaceCamera(const Options& o, const Mesh& mesh) {
  glm::vec3 low(std::numeric_limits<float>::max()), high = -low;
  for (const Vertex& v : mesh.vertices) {
    low = glm::min(low, v.position);
    high = glm::max(high, v.position);
  }
  const glm::vec3 centre = (low + high) * 0.5f;
  float radius = 0;
  for (const Vertex& v : mesh.vertices)
    radius = std::max(radius, glm::distance(centre, v.position));

  const float fov = glm::radians(o.fov_degrees);
  const float aspect = static_cast<float>(o.width) / static_cast<float>(o.height);
  const float half_angle = std::atan(std::tan(fov / 2) * std::min(aspect, 1.0f));
  const glm::vec3 direction = glm::normalize(glm::vec3(1, 0.6f, 1.4f));
  const glm::vec3 eye = o.eye.value_or(centre + direction * (radius / std::sin(half_angle)));
  const float distance = glm::distance(eye, centre);
  const float z_near = o.z_near.value_or(std::max(distance - 1.01f * radius, 0.01f * radius));
  const float z_far = o.z_far.value_or(distance + 1.01f * radius);
  const glm::vec3 target = o.target.value_or(centre);
  return {
      eye, target, z_near, z_far,
      glm::perspective(fov, aspect, z_near, z_far) * glm::lookAt(eye, target, glm::vec3(0, 1, 0))};
}

// Prefers OpenGL ES 3. Some Mesa builds (conda-forge's) have only desktop OpenGL, whose 4.3 core
// profile accepts the same calls and shaders. Every GL object lives until the process ends.
void CreateContext() {
  EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr);
  Require(eglInitialize(display, nullptr, nullptr), "no surfaceless EGL display");
  const auto start = [&](EGLenum api, EGLint major, EGLint minor) {
    const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, major, EGL_CONTEXT_MINOR_VERSION, minor,
                              EGL_NONE};
    eglBindAPI(api);
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version);
    return context && eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context);
  };
  if (start(EGL_OPENGL_ES_API, 3, 0)) return;
  Require(start(EGL_OPENGL_API, 4, 3), "no OpenGL ES 3 or OpenGL 4.3 context");
}

void UseProgram(bool textured, const glm::mat4& matrix) {
  const GLuint program = glCreateProgram();
  const auto attach = [&](GLenum stage, const char* body) {
    const char* sources[] = {"#version 300 es\n", textured ? "#define TEXTURED\n" : "", body};
    const GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 3, sources, nullptr);
    glCompileShader(shader);
    glAttachShader(program, shader);
  };
  attach(GL_VERTEX_SHADER, kVertexShader);
  attach(GL_FRAGMENT_SHADER, kFragmentShader);
  glLinkProgram(program);
  GLint linked = 0;
  glGetProgramiv(program, GL_LINK_STATUS, &linked);
  Require(linked, "the shaders did not link");
  glUseProgram(program);
  glUniformMatrix4fv(glGetUniformLocation(program, "view_projection"), 1, GL_FALSE,
                     glm::value_ptr(matrix));
}

void UploadMesh(const Mesh& mesh) {
  GLuint vertex_array, buffers[2];
  glGenVertexArrays(1, &vertex_array);
  glBindVertexArray(vertex_array);
  glGenBuffers(2, buffers);
  glBindBuffer(GL_ARRAY_BUFFER, buffers[0]);
  glBufferData(GL_ARRAY_BUFFER, std::ssize(mesh.vertices) * GLsizeiptr{sizeof(Vertex)},
               mesh.vertices.data(), GL_STATIC_DRAW);
  glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, buffers[1]);
  glBufferData(GL_ELEMENT_ARRAY_BUFFER,
               std::ssize(mesh.indices) * GLsizeiptr{sizeof(std::uint32_t)}, mesh.indices.data(),
               GL_STATIC_DRAW);
  const auto attribute = [](GLuint location, GLint floats, std::size_t offset) {
    glEnableVertexAttribArray(location);
    glVertexAttribPointer(location, floats, GL_FLOAT, GL_FALSE, sizeof(Vertex),
                          reinterpret_cast<const void*>(offset));
  };
  attribute(0, 3, offsetof(Vertex, position));
  attribute(1, 3, offsetof(Vertex, normal));
  attribute(2, 2, offsetof(Vertex, uv));
}

void UploadTexture(const std::string& path) {
  int width, height;
  stbi_uc* texels = stbi_load(path.c_str(), &width, &height, nullptr, 4);
  Require(texels != nullptr, "cannot read " + path);
  GLuint texture;
  glGenTextures(1, &texture);
  glBindTexture(GL_TEXTURE_2D, texture);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels);
  stbi_image_free(texels);
  glGenerateMipmap(GL_TEXTURE_2D);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_LINEAR);
}

GLuint CreateFramebuffer(int width, int height, int samples, bool with_depth) {
  GLuint framebuffer;
  glGenFramebuffers(1, &framebuffer);
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
  const auto attach = [&](GLenum point, GLenum format) {
    GLuint buffer;
    glGenRenderbuffers(1, &buffer);
    glBindRenderbuffer(GL_RENDERBUFFER, buffer);
    glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples > 1 ? samples : 0, format, width,
                                     height);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, point, GL_RENDERBUFFER, buffer);
  };
  attach(GL_COLOR_ATTACHMENT0, GL_RGBA8);
  if (with_depth) attach(GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT32F);
  Require(glCheckFramebufferStatus(GL_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE, "bad framebuffer");
  return framebuffer;
}

double Median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

void Run(const Options& o) {
  const bool textured = !o.texture.empty();
  const Mesh mesh = LoadMesh(o.model, textured);
  const Camera camera = PlaceCamera(o, mesh);
  const int w = o.width, h = o.height;

  GLuint target = 0, resolved = 0;
  const double context_ms = Milliseconds(CreateContext);
  const double setup_ms = Milliseconds([&] {
    UseProgram(textured, camera.view_projection);
    UploadMesh(mesh);
    if (textured) UploadTexture(o.texture);
    target = CreateFramebuffer(w, h, o.samples, true);
    resolved = o.samples > 1 ? CreateFramebuffer(w, h, 1, false) : target;
    glViewport(0, 0, w, h);
    glClearColor(0, 0, 0, 0);
    glDisable(GL_DITHER);
    glEnable(GL_DEPTH_TEST);
    glDepthFunc(GL_LESS);
    if (o.cull_back) glEnable(GL_CULL_FACE);
  });

  std::vector<std::uint32_t> pixels(static_cast<std::size_t>(w) * static_cast<std::size_t>(h));
  const auto frame = [&] {
    glBindFramebuffer(GL_FRAMEBUFFER, target);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    glDrawElements(GL_TRIANGLES, static_cast<GLsizei>(mesh.indices.size()), GL_UNSIGNED_INT,
                   nullptr);
    if (resolved != target) {
      glBindFramebuffer(GL_DRAW_FRAMEBUFFER, resolved);
      glBlitFramebuffer(0, 0, w, h, 0, 0, w, h, GL_COLOR_BUFFER_BIT, GL_NEAREST);
      glBindFramebuffer(GL_READ_FRAMEBUFFER, resolved);
    }
    glReadPixels(0, 0, w, h, GL_RGBA, GL_UNSIGNED_BYTE, pixels.data());
  };
  std::vector<double> times;
  for (int i = 0; i < o.warmup + o.frames; ++i) times.push_back(Milliseconds(frame));
  Require(glGetError() == GL_NO_ERROR, "the driver reported an error");
  const double first_frame_ms = times.front();  // includes the shader JIT
  times.erase(times.begin(), times.begin() + o.warmup);

  if (!o.out.empty()) {
    stbi_flip_vertically_on_write(1);
    Require(stbi_write_png(o.out.c_str(), w, h, 4, pixels.data(), w * 4), "cannot write " + o.out);
  }
  const auto text = [](GLenum name) { return reinterpret_cast<const char*>(glGetString(name)); };
  std::printf(R"({"renderer":"%s","version":"%s","triangles":%zu,"vertices":%zu,"median_ms":%.3f,)"
              R"("min_ms":%.3f,"context_ms":%.1f,"setup_ms":%.1f,"first_frame_ms":%.1f,)"
              R"("camera":{"type":"look_at","eye":[%.9g,%.9g,%.9g],"target":[%.9g,%.9g,%.9g],)"
              R"("up":[0,1,0],"fov":%.9g,"near":%.9g,"far":%.9g}})"
              "\n",
              text(GL_RENDERER), text(GL_VERSION), mesh.indices.size() / 3, mesh.vertices.size(),
              Median(times), std::ranges::min(times), context_ms, setup_ms, first_frame_ms,
              camera.eye.x, camera.eye.y, camera.eye.z, camera.target.x, camera.target.y,
              camera.target.z, o.fov_degrees, camera.z_near, camera.z_far);
}

}  // namespace

int main(int argc, char** argv) {
  try {
    Run(ParseOptions(argc, argv));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "gl_baseline: %s\n", error.what());
    return 1;
  }
}
