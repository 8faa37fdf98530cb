#pragma once
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "core/import/gltf/accessor.h"
#include "core/import/gltf/field.h"
#include "core/import/side_files.h"

namespace rasterd::gltf {

// A glTF file's JSON, and the binary data that it points to, which is loaded when first used.
// Functions take the field that holds an index. Not thread-safe.
class Document {
 public:
  // Both must outlive this.
  Document(const ModelFile& file, Warnings& warnings);

  [[nodiscard]] Field Root() const { return root_; }
  void Warn(Warning warning) { warnings_.Add(std::move(warning)); }
  // Runs `read`, which may use the fields, and then turns their defects into warnings. A Defect
  // that leaves it becomes an Error.
  void Read(const std::function<void()>& read);
  // Call before making this many bytes of data: it keeps their total within the limit.
  void Spend(uint64_t bytes);

  const SharedBytes& View(const Field& index);
  // Sparse values are filled in. An absent index gives an absent accessor.
  Accessor Access(const Field& index);
  // Null, with a warning, if the file is missing.
  std::shared_ptr<const EncodedImage> ImageAt(const Field& index);

 private:
  const SharedBytes& BufferAt(const Field& index);
  SharedBytes Range(const Field& range);
  Accessor Locate(const Field& source, Accessor layout);
  Accessor FillSparse(const Field& accessor, const Accessor& base);
  // A URI's file name, decoded unless only the name as written exists.
  std::string FileNameOf(std::string_view uri);

  Warnings& warnings_;
  SideFiles side_files_;
  std::optional<SharedBytes> binary_chunk_;
  std::shared_ptr<const nlohmann::json> json_;
  Defects defects_;
  Field root_;
  uint64_t loaded_bytes_;
  uint64_t spent_bytes_ = 0;
  std::map<size_t, SharedBytes> buffers_;
  std::map<size_t, SharedBytes> views_;
  std::map<size_t, Accessor> accessors_;
  std::map<size_t, std::shared_ptr<const EncodedImage>> images_;
};

// An accessor's count and types, without its data.
Accessor LayoutOf(const Field& accessor);

}  // namespace rasterd::gltf
