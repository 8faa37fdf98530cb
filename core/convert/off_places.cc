#include "off_places.h"

#include <assimp/mesh.h>

#include <utility>

#include "core/import/scanner.h"

namespace rasterd {
namespace {

void SkipComments(Scanner& scanner) {
  for (scanner.SkipSpace(); scanner.Peek() == '#'; scanner.SkipSpace()) scanner.SkipRestOfLine();
}

// -1 if there is none.
int64_t NextInteger(Scanner& scanner) {
  SkipComments(scanner);
  int64_t value = 0;
  return scanner.ReadInteger(value) ? value : -1;
}

// Returns the number of faces.
int64_t ReadHeader(Scanner& scanner) {
  SkipComments(scanner);
  // The keyword may be left out, and the counts may follow it with no space.
  const size_t keyword = Scanner(scanner).ReadWord().find("OFF");
  if (keyword != std::string_view::npos) scanner.Skip(keyword + 3);
  NextInteger(scanner);
  const int64_t faces = NextInteger(scanner);
  scanner.SkipRestOfLine();
  return faces;
}

}  // namespace

std::vector<uint32_t> PlacesOfOffFaces(std::string_view text, const aiMesh& mesh) {
  Scanner scanner(text);
  if (std::cmp_less_equal(ReadHeader(scanner), mesh.mNumFaces)) return {};
  for (unsigned vertex = 0; vertex < mesh.mNumVertices; ++vertex) {
    SkipComments(scanner);
    scanner.SkipRestOfLine();
  }
  std::vector<uint32_t> places;
  for (uint32_t place = 0; places.size() < mesh.mNumFaces; ++place) {
    const int64_t corners = NextInteger(scanner);
    if (corners < 0) return {};
    if (corners == mesh.mFaces[places.size()].mNumIndices) places.push_back(place);
    scanner.SkipRestOfLine();
  }
  return places;
}

}  // namespace rasterd
