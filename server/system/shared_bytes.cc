#include "server/system/shared_bytes.h"
#include "core/base/error.h"

#include <algorithm>
#include <utility>

namespace rasterd {

SharedBytes OwnText(std::string text) {
  const auto owned = std::make_shared<const std::string>(std::move(text));
  return {AsBytes(*owned), owned};
}

uint64_t TotalSize(std::span<const SharedBytes> pieces) {
  uint64_t total = 0;
  for (const SharedBytes& piece : pieces) total += piece.view.size();
  return total;
}

void ForEachPiece(const SharedBytes& bytes, const std::function<void(ByteView)>& visit) {
  constexpr size_t kPiece = size_t{1} << 20;
  for (size_t start = 0; start < bytes.view.size(); start += kPiece) {
    const ByteView piece = bytes.view.subspan(start, std::min(kPiece, bytes.view.size() - start));
    ThrowIfStopped();
    visit(piece);
    bytes.Evict(piece);
  }
}

}  // namespace rasterd
