#include "core/import/fbx/tree.h"

#include <fmt/core.h>

#include <limits>
#include <utility>

#include "core/base/stopping.h"
#include "core/image/inflate.h"
#include "core/import/bad_model.h"
#include "core/import/fbx/little_endian.h"
#include "core/import/fbx/parse.h"
#include "core/import/limits.h"
#include "core/import/pieces.h"
#include "core/import/scanner.h"

namespace rasterd::fbx {
namespace {

constexpr int kOldestVersion = 6000;

template <class T, class Stored>
T Convert(Stored value) {
  if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(value);
  } else if constexpr (std::is_floating_point_v<Stored>) {
    constexpr auto kBound = -static_cast<Stored>(std::numeric_limits<T>::min());
    return value >= -kBound && value < kBound ? static_cast<T>(value) : -1;
  } else {
    return std::in_range<T>(value) ? static_cast<T>(value) : -1;
  }
}

// Nothing if it is damaged.
template <class T, class Stored>
std::optional<Buffer<T>> Unpack(ByteView packed, bool deflated, size_t count) {
  Buffer<Stored> stored(count);
  const std::span room(reinterpret_cast<uint8_t*>(stored.data()), count * sizeof(Stored));
  if (deflated ? !Inflate(packed, DeflateFraming::kZlib, room) : packed.size() < room.size()) {
    return std::nullopt;
  }
  if (!deflated) CopyBytes(packed.first(room.size()), room.data());
  if constexpr (std::is_same_v<T, Stored>) {
    return stored;
  } else {
    Buffer<T> converted(count);
    ForEachIndex(count, [&](size_t i) { converted[i] = Convert<T>(stored[i]); });
    return converted;
  }
}

// Reads the usual form, plain numbers with a comma after each, and returns the rest.
template <class T>
std::string_view ReadPlainNumbers(std::string_view text, Buffer<T>& numbers) {
  for (Scanner scanner(text);;) {
    scanner.SkipSpace();
    const std::string_view rest = scanner.Rest();
    std::conditional_t<std::is_floating_point_v<T>, double, int64_t> number = 0;
    if constexpr (std::is_floating_point_v<T>) {
      if (!scanner.ReadDecimal(number)) return rest;
    } else {
      if (!scanner.ReadInteger(number)) return rest;
    }
    scanner.SkipSpace();
    if (!scanner.Take(',')) return rest;
    numbers.push_back(Convert<T>(number));
  }
}

}  // namespace

Tree::Tree(ByteView file) : file_(AsText(file)) {
  const bool binary = file_.starts_with(kBinarySignature);
  if (!binary) file_ = TextOfFile(file);
  records_ = binary ? ParseBinary(file_) : ParseText(file_);
  const double version =
      binary ? BinaryVersion(file_) : Root()["FBXHeaderExtension"]["FBXVersion"].Number(7400);
  version_ = Convert<int>(version);
  if (version_ < kOldestVersion) {
    throw BadModel(fmt::format(
        "FBX version {} is too old to read. Export the model as FBX 2006 or later.", version));
  }
}

template <class T>
Buffer<T> Tree::List(const Record& record) const {
  if (record.values.empty()) return {};
  if (record.binary && !record.At(0)) return BinaryArray<T>(record);
  const Record& list = !record.binary && record.values.starts_with('*') ? record["a"] : record;
  Spend(list.values.size());
  if (record.binary) return ListedValues<T>(record, list.values);
  struct Piece {
    Buffer<T> numbers;
  };
  const std::vector<std::string_view> texts = SplitText(list.values, [&](size_t from) {
    const size_t comma = list.values.find(',', from);
    return comma == std::string_view::npos ? comma : comma + 1;
  });
  if (texts.size() == 1) return ListedValues<T>(record, texts[0]);
  std::vector<Piece> pieces(texts.size());
  ParallelFor(texts.size(),
              [&](size_t i) { pieces[i].numbers = ListedValues<T>(record, texts[i]); });
  return Join(pieces, &Piece::numbers);
}

template <class T>
Buffer<T> Tree::ListedValues(const Record& record, std::string_view values) const {
  Buffer<T> numbers;
  numbers.reserve(values.size() / 8);
  if (!record.binary) values = ReadPlainNumbers(values, numbers);
  ValueReader reader({.values = values, .binary = record.binary});
  StopCheck check;
  while (const std::optional<Value> value = reader.Next()) {
    check.Step();
    if (value->string) throw Damaged(record, "holds text where a number should be");
    numbers.push_back(std::is_floating_point_v<T> ? Convert<T>(value->number)
                                                  : Convert<T>(value->integer));
  }
  if (!reader.AtEnd()) throw Damaged(record, "holds something that is no number");
  return numbers;
}

template <class T>
Buffer<T> Tree::BinaryArray(const Record& record) const {
  std::string_view rest = record.values;
  char type = 0;
  uint32_t count = 0;
  uint32_t deflated = 0;
  uint32_t size = 0;
  constexpr uint64_t kMostDeflateGain = 1032;
  if (!TakeNumber(rest, type) || !TakeNumber(rest, count) || !TakeNumber(rest, deflated) ||
      !TakeNumber(rest, size) || size > rest.size() ||
      count > size * (deflated != 0 ? kMostDeflateGain : 1)) {
    throw Damaged(record, "is shorter than it says");
  }
  if (count == 0) return {};
  Spend(count * sizeof(double));
  const ByteView packed = AsBytes(rest.substr(0, size));
  std::optional<Buffer<T>> list;
  if (type == 'd') list = Unpack<T, double>(packed, deflated != 0, count);
  if (type == 'f') list = Unpack<T, float>(packed, deflated != 0, count);
  if (type == 'l') list = Unpack<T, int64_t>(packed, deflated != 0, count);
  if (type == 'i') list = Unpack<T, int32_t>(packed, deflated != 0, count);
  if (type == 'b' || type == 'c') list = Unpack<T, uint8_t>(packed, deflated != 0, count);
  if (!list) throw Damaged(record, "holds a damaged array");
  return std::move(*list);
}

template Buffer<double> Tree::List(const Record&) const;
template Buffer<float> Tree::List(const Record&) const;
template Buffer<int32_t> Tree::List(const Record&) const;
template Buffer<int64_t> Tree::List(const Record&) const;

void Tree::Spend(uint64_t bytes) const {
  constexpr uint64_t kMostTimes = 2000;
  ThrowIfStopped();
  CheckExpansion(spent_ += bytes, file_.size(), kMostTimes);
}

Error Tree::Damaged(const Record& record, std::string_view fault) const {
  const std::string name = Quote(record.name);
  if (!record.binary) {
    return BadModelAt(file_, record.name.data(), fmt::format("The record {} {}.", name, fault));
  }
  return BadModel(
      fmt::format("The record {} at byte {} {}.", name, record.name.data() - file_.data(), fault));
}

}  // namespace rasterd::fbx
