#pragma once
#include <atomic>
#include <cstring>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/image/decode.h"
#include "core/import/memory_files.h"
#include "proto/render.h"
#include "tests/support/shared_copy.h"

namespace rasterd {

// Files in memory.
class TestSource : public Source {
 public:
  TestSource() = default;
  TestSource(std::string_view path, std::string_view content) { Add(path, content); }

  void Add(std::string_view path, std::string_view content) {
    files_->Add(path, SharedCopyOf(content));
  }

  [[nodiscard]] SourceFile Open(const std::string& name) const override {
    ++opened;
    if (const auto bytes = files_->Open(name)) return {name, *bytes, files_};
    throw Error(ErrorKind::kInvalid, "file_not_found", name + " is not there.");
  }

  mutable std::atomic<int> opened = 0;

 private:
  std::shared_ptr<MemoryFiles> files_ = std::make_shared<MemoryFiles>();
};

// A scene's outputs. Each setting is "KEY=VALUE".
struct Rendered {
  explicit Rendered(std::string_view scene, const std::vector<std::string>& settings = {},
                    const Source& source = TestSource()) {
    const auto keep = [&](const std::string& name, Bytes bytes) { files[name] = std::move(bytes); };
    manifest = Render(Parse(scene, settings), source, keep);
  }

  static Request Parse(std::string_view scene, const std::vector<std::string>& settings = {}) {
    std::vector<Setting> split;
    for (const std::string& setting : settings) {
      const size_t equals = setting.find('=');
      split.push_back({setting.substr(0, equals), setting.substr(equals + 1)});
    }
    return Request::FromScene(scene, split);
  }

  [[nodiscard]] Image<Rgba8> Picture(const std::string& name = "color.png") const {
    return DecodeImage(files.at(name));
  }

  // The values of a .npy file, row by row.
  template <class T>
  [[nodiscard]] std::vector<T> Values(const std::string& name) const {
    const Bytes& file = files.at(name);
    const size_t start = 10 + file[8] + 256 * file[9];
    std::vector<T> values((file.size() - start) / sizeof(T));
    std::memcpy(values.data(), &file[start], file.size() - start);
    return values;
  }

  [[nodiscard]] std::vector<std::string> WarningCodes() const {
    std::vector<std::string> codes;
    for (const Warning& warning : manifest.warnings.List()) codes.push_back(warning.code);
    return codes;
  }

  Manifest manifest;
  std::map<std::string, Bytes> files;
};

}  // namespace rasterd
