#pragma once
#include <atomic>
#include <string_view>
#include <vector>

#include "core/base/buffer.h"
#include "core/base/error.h"
#include "core/import/fbx/record.h"

namespace rasterd::fbx {

// The records of one file, which must outlive it. May be used from several threads.
class Tree {
 public:
  explicit Tree(ByteView file);

  [[nodiscard]] const Record& Root() const { return records_.front(); }
  [[nodiscard]] int Version() const { return version_; }

  // The numbers of a record, whether it holds an array or lists them as its values. T is double,
  // float, int32_t or int64_t; what an integer cannot hold becomes -1.
  template <class T>
  Buffer<T> List(const Record& record) const;

  // Counts memory or steps that records may cause many times over, as objects can be shared.
  void Spend(uint64_t bytes) const;

  // Names the record and its place.
  [[nodiscard]] Error Damaged(const Record& record, std::string_view fault) const;

 private:
  template <class T>
  Buffer<T> BinaryArray(const Record& record) const;
  template <class T>
  Buffer<T> ListedValues(const Record& record, std::string_view values) const;

  std::string_view file_;
  std::vector<Record> records_;
  int version_ = 0;
  mutable std::atomic<uint64_t> spent_ = 0;
};

}  // namespace rasterd::fbx
