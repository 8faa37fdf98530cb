#include "core/import/gltf/defects.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "core/import/bad_model.h"

namespace rasterd::gltf {
namespace {

using nlohmann::json;

// Finds the JSON Pointers of any number of places in one walk through the document.
class Pointers {
 public:
  void Want(const Place& place) { found_.try_emplace(place.value); }

  void Find(const json& from) {  // NOLINT(misc-no-recursion): the document's depth is bounded
    ThrowIfStopped();
    if (const auto wanted = found_.find(&from); wanted != found_.end()) wanted->second = path_;
    if (!from.is_structured()) return;
    const size_t length = path_.size();
    for (const auto& item : from.items()) {
      path_.append("/").append(item.key());
      Find(item.value());
      path_.resize(length);
    }
  }

  [[nodiscard]] std::string Of(const Place& place) const {
    const std::string& pointer = found_.at(place.value);
    if (!place.missing_key.empty()) return pointer + "/" + place.missing_key;
    return pointer.empty() ? "The document" : pointer;
  }

 private:
  std::map<const json*, std::string> found_;
  std::string path_;
};

}  // namespace

void Defects::Add(const Defect& defect, const Place& part, std::string_view key,
                  const Remedy& remedy) {
  ThrowIfStopped();
  const auto [number, is_new] =
      numbers_.try_emplace({remedy.code, remedy.outcome, std::string(key)}, kinds_.size());
  if (is_new) kinds_.push_back({remedy});
  Kind& kind = kinds_[number->second];
  constexpr size_t kMostNamed = 5;
  if (kind.parts.insert(part).second && kind.named.size() < kMostNamed) {
    kind.named.emplace_back(defect, part);
  }
}

void Defects::WriteTo(Warnings& warnings) const {
  if (kinds_.empty()) return;
  Pointers pointers;
  for (const Kind& kind : kinds_) {
    for (const auto& [defect, part] : kind.named) {
      pointers.Want(defect.place);
      pointers.Want(part);
    }
  }
  pointers.Find(document_);
  for (const Kind& kind : kinds_) {
    for (const auto& [defect, part] : kind.named) {
      std::string message =
          fmt::format("{} {}, so {}.", pointers.Of(defect.place), defect.problem,
                      fmt::format(fmt::runtime(kind.remedy.outcome),
                                  part == defect.place ? "it" : pointers.Of(part)));
      const size_t unnamed = kind.parts.size() - kind.named.size();
      if (unnamed > 0 && part == kind.named.back().second) {
        message += fmt::format(" The same goes for {} more.", unnamed);
      }
      warnings.Add({std::string(kind.remedy.code), std::move(message)});
    }
  }
}

Error Defects::Refusal(const Defect& defect) const {
  Pointers pointers;
  pointers.Want(defect.place);
  pointers.Find(document_);
  return BadModel(
      fmt::format("{} {}. Export the model again.", pointers.Of(defect.place), defect.problem));
}

}  // namespace rasterd::gltf
