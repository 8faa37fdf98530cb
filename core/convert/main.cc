// rasterd-assimp FORMAT MEMORY_BYTES: converts the model file on standard input to a GLB on
// standard output. On failure it prints the cause there instead, and exits with status 1.
// Its status is ENOMEM if it needs more memory.
#include <assimp/config.h>
#include <assimp/scene.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <assimp/Importer.hpp>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <stdexcept>
#include <string>

#include "to_glb.h"

namespace {

void Limit(int resource, rlim_t most) {
  rlimit limit{};
  getrlimit(resource, &limit);
  limit.rlim_cur = limit.rlim_max = std::min(limit.rlim_max, most);
  if (setrlimit(resource, &limit) != 0) throw std::runtime_error("its limits cannot be set");
}

std::string Convert(const std::string& format, rlim_t memory) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  Limit(RLIMIT_CORE, 0);
  std::set_new_handler([] { std::_Exit(ENOMEM); });
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)  // they need both
  Limit(RLIMIT_NOFILE, 0);
  Limit(RLIMIT_DATA, memory);
#else
  static_cast<void>(memory);
#endif
  const size_t size = lseek(STDIN_FILENO, 0, SEEK_END);
  const void* bytes = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, STDIN_FILENO, 0);
  if (bytes == MAP_FAILED) throw std::runtime_error("standard input is no file");

  Assimp::Importer importer;
  importer.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
  // No post-processing: it was compiled without our flags, so its sums may differ between CPUs.
  const aiScene* scene = importer.ReadFileFromMemory(bytes, size, 0, format.c_str());
  if (scene == nullptr) throw std::runtime_error(importer.GetErrorString());
  return rasterd::ToGlb(*scene);
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc != 3) throw std::runtime_error("rasterd starts this program itself");
    const std::string glb = Convert(argv[1], std::stoull(argv[2]));
    const bool written = std::fwrite(glb.data(), glb.size(), 1, stdout) == 1;
    return written && std::fflush(stdout) == 0 ? 0 : 1;
  } catch (const std::exception& error) {
    if (errno == ENOMEM) return ENOMEM;
    std::puts(error.what());
    return 1;
  }
}
