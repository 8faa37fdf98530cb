#pragma once
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/buffer.h"

namespace rasterd {

inline constexpr size_t kMostFormParts = 20'000;

struct FormPart {
  std::string name;
  std::optional<std::string> file_name;  // decoded
  bool is_name_exact = false;            // it came as filename*, which has only one reading
  SharedBytes content;                   // a slice of the body
};

// Splits a multipart/form-data body (RFC 7578), in time linear in its size. Throws Error.
// Beast has no such parser.
std::vector<FormPart> ParseMultipart(const SharedBytes& body, std::string_view boundary);

}  // namespace rasterd
