#pragma once
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <span>
#include <string_view>
#include <vector>

namespace rasterd {

// Kernels may read this many bytes past the end of a Buffer.
inline constexpr size_t kBufferPadding = 256;

// 64-byte aligned and padded. Large blocks ask for huge pages, which makes first touches cheap.
void* AllocateBuffer(size_t bytes);
void FreeBuffer(void* memory) noexcept;

// NOLINTBEGIN(readability-identifier-naming): the standard names an allocator's members.
template <class T>
struct BufferAllocator {
  using value_type = T;

  BufferAllocator() = default;
  template <class U>
  explicit BufferAllocator(const BufferAllocator<U>& /*other*/) {}

  T* allocate(size_t count) { return static_cast<T*>(AllocateBuffer(count * sizeof(T))); }
  void deallocate(T* memory, size_t /*count*/) noexcept { FreeBuffer(memory); }
  template <class U>
  void construct(U* place) {
    ::new (static_cast<void*>(place)) U;
  }
  bool operator==(const BufferAllocator&) const = default;
};
// NOLINTEND(readability-identifier-naming)

// A vector for bulk data. Buffer<T>(n) and resize(n) leave new elements uninitialized.
template <class T>
using Buffer = std::vector<T, BufferAllocator<T>>;

using Bytes = Buffer<uint8_t>;
using ByteView = std::span<const uint8_t>;

inline std::string_view AsText(ByteView bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}
inline ByteView AsBytes(std::string_view text) {
  return {reinterpret_cast<const uint8_t*>(text.data()), text.size()};
}

// Immutable bytes with whatever keeps them alive: a buffer, a mapped file, a request. Not padded.
struct SharedBytes {
  ByteView view;
  std::shared_ptr<const void> owner;
  ByteView mapping;  // the whole of the read-only mapping of a file that they lie in, if any

  static SharedBytes Own(Bytes bytes) {
    auto owned = std::make_shared<const Bytes>(std::move(bytes));
    return {ByteView(*owned), owned};
  }
  [[nodiscard]] SharedBytes Slice(size_t offset, size_t size) const {
    return {view.subspan(offset, size), owner, mapping};
  }
  [[nodiscard]] bool IsMapped() const { return !mapping.empty(); }
  // Gives back the memory under a part of a mapped file. It can still be read.
  void Evict(ByteView part) const;
  // For a reader, which has paid for the whole file, and gains only on a large one.
  void EvictIfLarge(ByteView part) const {
    if (view.size() >= size_t{32} << 20) Evict(part);
  }
};

}  // namespace rasterd
