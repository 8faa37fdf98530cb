#include "core/import/dae/document.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/paths.h"
#include "core/base/text.h"
#include "core/base/uri.h"
#include "core/import/bad_model.h"
#include "core/import/scanner.h"

namespace rasterd::dae {
namespace {

bool IsText(Element node) {
  return node.type() == pugi::node_pcdata || node.type() == pugi::node_cdata;
}

// A comment cuts an element's text in two.
void JoinTexts(Element first) {
  std::string text = first.value();
  for (Element next = first.next_sibling(); IsText(next); next = next.next_sibling()) {
    text.append(" ").append(next.value());
  }
  first.set_value(text.c_str());
}

Exporter ExporterOf(Element asset) {
  for (const Element contributor : Children(asset, "contributor")) {
    const std::string_view tool = TextOf(Child(contributor, "authoring_tool"));
    if (tool.find("Blender") != std::string_view::npos) return Exporter::kBlender;
    if (tool.starts_with("FBX COLLADA")) return Exporter::kFbxSdk;
    if (Scanner scanner(tool); scanner.Take("Google SketchUp")) {
      double version = 0;
      scanner.SkipBlanks();
      scanner.ReadDecimal(version);
      if (version < 7.1) return Exporter::kOldSketchUp;
    }
  }
  return Exporter::kOther;
}

}  // namespace

std::string_view TextOf(Element element) { return Trim(element.child_value()); }

Element Descend(Element element, std::initializer_list<std::string_view> path) {
  for (const std::string_view name : path) element = Child(element, name);
  return element;
}

Element Extension(Element element, std::string_view name) {
  const auto within = [&](Element technique) {
    ThrowIfStopped();
    return KindOf(technique) == "technique" ? Child(technique, name) : Element();
  };
  for (const Element child : element) {
    if (const Element found = within(child)) return found;
    if (KindOf(child) != "extra") continue;
    for (const Element technique : child) {
      if (const Element found = within(technique)) return found;
    }
  }
  return {};
}

std::string_view LabelOf(Element element) {
  const std::string_view name = Attribute(element, "name");
  return name.empty() ? Attribute(element, "id") : name;
}

std::string Describe(Element element) {
  constexpr int kMostSteps = 8;
  constexpr size_t kLongestKind = 40;
  const std::string_view kind = KindOf(element).substr(0, kLongestKind);
  Element owner = element;
  for (int steps = 0; steps < kMostSteps; ++steps, owner = owner.parent()) {
    if (LabelOf(owner).empty()) continue;
    return fmt::format("<{}> {}{}", kind, steps > 0 ? "of " : "", Quote(LabelOf(owner)));
  }
  return fmt::format("<{}>", kind);
}

Document::Document(const ModelFile& file) : file_(file) {
  const std::string_view text = AsText(file.bytes.view);
  if (const std::optional<XmlFault> fault = TryParseXml(AsText(lists_.TakeOut(text)), xml_)) {
    const size_t offset = std::min(lists_.OffsetInFile(fault->offset), text.size());
    throw BadModelAt(text, text.data() + offset, fault->detail);
  }
  root_ = Child(xml_, "COLLADA");
  if (!root_) throw BadModel("This is no COLLADA file: its root element is not <COLLADA>.");
  if (const std::string_view version = Attribute(root_, "version"); version.starts_with("1.3")) {
    throw BadModel(fmt::format("COLLADA {} is not read. Export it as 1.4 or 1.5.", Quote(version)));
  }
  IndexElements();
  exporter_ = ExporterOf(Child(root_, "asset"));
}

void Document::IndexElements() {
  std::vector<Element> named;
  std::vector<Element> cut_texts;
  root_.find_node([&](Element node) {
    ThrowIfStopped();
    if (IsText(node)) {
      if (IsText(node.next_sibling()) && !node.previous_sibling()) cut_texts.push_back(node);
      return false;
    }
    if (!node.first_attribute()) return false;
    const Key key = {KindOf(node), Trim(Attribute(node, "id"))};
    if (!key.second.empty() && !firsts_.try_emplace(key, node).second) {
      repeats_.try_emplace({node.parent(), key}, node);
    }
    if (node.parent().parent() == root_) named.push_back(node);
    return false;
  });
  for (const Element element : named) {
    const std::string_view name = Trim(Attribute(element, "name"));
    if (!name.empty()) firsts_.try_emplace({KindOf(element), name}, element);
  }
  for (const Element text : cut_texts) JoinTexts(text);
}

std::vector<Element> Document::Library(std::string_view library, std::string_view kind) const {
  std::vector<Element> elements;
  for (const Element each : Children(root_, library)) {
    for (const Element element : Children(each, kind)) elements.push_back(element);
  }
  return elements;
}

Element Document::FindId(const Key& key, Element parent) const {
  if (const auto own = repeats_.find({parent, key}); own != repeats_.end()) return own->second;
  const auto first = firsts_.find(key);
  return first != firsts_.end() ? first->second : Element();
}

Element Document::Find(std::string_view kind, std::string_view url, Element parent) const {
  Spend(url.size() + 1);
  std::string_view id = Trim(url);
  if (const size_t mark = id.find('#'); mark == 0) {
    id.remove_prefix(1);
  } else if (mark != std::string_view::npos &&
             PercentDecode(BaseNameOf(id.substr(0, mark))) == BaseNameOf(file_.path)) {
    id.remove_prefix(mark + 1);
  }
  const Element found = FindId({kind, id}, parent);
  return found ? found : FindId({kind, PercentDecode(id)}, parent);
}

std::string_view Document::ListIn(Element element) const {
  const std::string_view text = lists_.Resolve(TextOf(element));
  Spend(text.size() + 1);
  return text;
}

Error Document::Fault(Element element, std::string_view detail) const {
  const std::string_view text = AsText(file_.bytes.view);
  const size_t offset =
      std::min(lists_.OffsetInFile(std::max<ptrdiff_t>(element.offset_debug(), 0)), text.size());
  Spend(offset / 8);
  return BadModelAt(text, text.data() + offset, fmt::format("{} {}", Describe(element), detail));
}

Warning Document::Missing(const char* code, Element element, std::string_view url) {
  const bool elsewhere = !url.starts_with('#') && url.find('#') != std::string_view::npos;
  return {code, fmt::format("{} is left out: {} {}.", Describe(element), Quote(url),
                            elsewhere ? "lies in another file, and those are not read"
                                      : "is not in the file")};
}

void Document::Spend(uint64_t work) const {
  constexpr uint64_t kHarmless = uint64_t{1} << 30;
  constexpr uint64_t kMostTimes = 64;
  ThrowIfStopped();
  if ((spent_ += work) <= kHarmless + kMostTimes * file_.bytes.view.size()) return;
  throw Error(ErrorKind::kTooLarge, "model_too_large",
              fmt::format("The model uses its data so many times over that reading it would take "
                          "{} times the work of its size, which is the limit. Export it again with "
                          "triangles, and with no arrays shared between meshes.",
                          kMostTimes));
}

}  // namespace rasterd::dae
