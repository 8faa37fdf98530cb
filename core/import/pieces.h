#pragma once
#include <algorithm>
#include <functional>
#include <type_traits>
#include <vector>

#include "core/base/buffer.h"
#include "core/base/parallel.h"

// For files that are parsed in pieces, in parallel.
namespace rasterd {

// Where each piece starts if size_of(piece) things are laid end to end, and last the total.
template <class Piece, class SizeOf>
std::vector<size_t> StartsOf(const std::vector<Piece>& pieces, const SizeOf& size_of) {
  std::vector<size_t> starts = {0};
  for (const Piece& piece : pieces) starts.push_back(starts.back() + size_of(piece));
  return starts;
}

// Moves one list of each piece into one buffer, from the given starts. A list that ends early is
// padded with `fill`. The buffer is empty if every list is.
template <class Piece, class ListOf, class T>
Buffer<T> JoinPadded(std::vector<Piece>& pieces, const ListOf& list_of,
                     const std::vector<size_t>& starts, T fill) {
  const auto is_empty = [&](Piece& piece) { return std::invoke(list_of, piece).empty(); };
  if (std::ranges::all_of(pieces, is_empty)) return {};
  Buffer<T> joined(starts.back());
  ParallelFor(pieces.size(), [&](size_t i) {
    const auto list = std::move(std::invoke(list_of, pieces[i]));
    std::fill(std::ranges::copy(list, joined.data() + starts[i]).out, joined.data() + starts[i + 1],
              fill);
  });
  return joined;
}

// Moves one list of each piece into one buffer, end to end.
template <class Piece, class T, class Allocator>
Buffer<T> Join(std::vector<Piece>& pieces, std::vector<T, Allocator> Piece::*list) {
  if constexpr (std::is_same_v<std::vector<T, Allocator>, Buffer<T>>) {
    if (pieces.size() == 1) return std::move(pieces[0].*list);
  }
  const auto size_of = [&](const Piece& piece) { return (piece.*list).size(); };
  return JoinPadded(pieces, list, StartsOf(pieces, size_of), T{});
}

}  // namespace rasterd
