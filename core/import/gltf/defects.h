#pragma once
#include <compare>
#include <exception>
#include <map>
#include <nlohmann/json_fwd.hpp>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "core/base/error.h"

namespace rasterd::gltf {

// Only messages need a JSON Pointer, so it is searched for and not carried along.
struct Place {
  const nlohmann::json* value;
  std::string missing_key;  // if the place is a member that `value` lacks

  // NOLINTNEXTLINE(modernize-use-nullptr): it is the 0 that the compiler compares with
  auto operator<=>(const Place&) const = default;
};

// A breach of the format. It refuses the file, unless a reader can do without the part.
struct Defect : std::exception {
  Defect(Place its_place, std::string its_problem)
      : place(std::move(its_place)), problem(std::move(its_problem)) {}

  Place place;
  std::string problem;  // continues a sentence that starts with the place
};

// What a reader did about a defect. Both texts are literals.
struct Remedy {
  std::string_view code;  // of the warning
  // Follows ", so ". Any "{}" stands for the part that is affected.
  std::string_view outcome = "{} is left out";
};

// The defects that a document is drawn in spite of. An exporter repeats its mistakes, so of each
// kind the first few are named and the rest are counted. Not thread-safe.
class Defects {
 public:
  // The document must outlive this.
  explicit Defects(const nlohmann::json& document) : document_(document) {}

  // `key` is that of the part, or of the list that it is in.
  void Add(const Defect& defect, const Place& part, std::string_view key, const Remedy& remedy);
  void WriteTo(Warnings& warnings) const;
  [[nodiscard]] Error Refusal(const Defect& defect) const;

 private:
  struct Kind {
    Remedy remedy;
    std::vector<std::pair<Defect, Place>> named;
    std::set<Place> parts;
  };

  const nlohmann::json& document_;
  std::vector<Kind> kinds_;  // in the order that they arose
  std::map<std::tuple<std::string_view, std::string_view, std::string>, size_t> numbers_;
};

}  // namespace rasterd::gltf
