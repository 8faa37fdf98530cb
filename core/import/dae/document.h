#pragma once
#include <atomic>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "core/import/dae/long_lists.h"
#include "core/import/import.h"
#include "core/import/xml.h"

namespace rasterd::dae {

// A null element has no name, text or children, so a search can go on through one.
using Element = pugi::xml_node;

inline std::string_view KindOf(Element element) { return LocalName(element.name()); }
// Without the space around it.
std::string_view TextOf(Element element);
// The first child of the first name, its first child of the second name, and so on.
Element Descend(Element element, std::initializer_list<std::string_view> path);
// A child of a technique that the element has, directly or in an <extra>, for any program.
Element Extension(Element element, std::string_view name);
// The name, or else the id.
std::string_view LabelOf(Element element);
// For messages, such as: <triangles> of "wall".
std::string Describe(Element element);

// The programs whose habits matter.
enum class Exporter { kOther, kBlender, kFbxSdk, kOldSketchUp };

// A parsed COLLADA file. Thread-safe.
class Document {
 public:
  // `file` must outlive this.
  explicit Document(const ModelFile& file);

  [[nodiscard]] Element Root() const { return root_; }
  [[nodiscard]] Exporter WrittenBy() const { return exporter_; }
  // The children of this kind in all libraries of this kind.
  [[nodiscard]] std::vector<Element> Library(std::string_view library, std::string_view kind) const;

  // Null if this file has none of that kind. Exporters repeat ids, so a child of `parent` wins, and
  // else the first. They also leave out the '#', and give names for ids.
  [[nodiscard]] Element Find(std::string_view kind, std::string_view url,
                             Element parent = {}) const;

  // The text of a list of numbers or words, which TextOf may not give. Counts as work.
  [[nodiscard]] std::string_view ListIn(Element element) const;

  // An Error with the element's line. `detail` goes on from the element's description.
  [[nodiscard]] Error Fault(Element element, std::string_view detail) const;
  // For an element whose `url` was not found.
  [[nodiscard]] static Warning Missing(const char* code, Element element, std::string_view url);

  // Counts work, in bytes read or the like. References let a small file ask for the same work over
  // and over, so this throws once the sum is out of proportion to the file.
  void Spend(uint64_t work) const;

 private:
  using Key = std::pair<std::string_view, std::string_view>;  // a kind and an id
  struct HashOfId {
    size_t operator()(const Key& key) const {
      return 31 * std::hash<std::string_view>()(key.second) +
             std::hash<std::string_view>()(key.first);
    }
  };

  void IndexElements();
  [[nodiscard]] Element FindId(const Key& key, Element parent) const;

  const ModelFile& file_;
  LongLists lists_;
  pugi::xml_document xml_;
  Element root_;
  Exporter exporter_ = Exporter::kOther;
  std::unordered_map<Key, Element, HashOfId> firsts_;
  std::map<std::pair<Element, Key>, Element> repeats_;  // by parent
  mutable std::atomic<uint64_t> spent_ = 0;
};

}  // namespace rasterd::dae
