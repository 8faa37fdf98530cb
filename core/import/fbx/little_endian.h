#pragma once
#include <cstring>
#include <string_view>

namespace rasterd::fbx {

// Removes a number from the start of `bytes`. False if too few are left.
template <class T>
bool TakeNumber(std::string_view& bytes, T& number) {
  if (bytes.size() < sizeof number) return false;
  std::memcpy(&number, bytes.data(), sizeof number);
  bytes.remove_prefix(sizeof number);
  return true;
}

}  // namespace rasterd::fbx
