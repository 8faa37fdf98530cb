#include "server/thumbs/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "core/base/uri.h"
#include "core/output/outputs.h"
#include "host/files/tree.h"
#include "server/system/page.h"
#include "server/thumbs/own_files.h"

namespace rasterd {
namespace {

using Json = nlohmann::json;

constexpr std::array kOutcomeNames = {"rendered", "unchanged", "failed", "unsupported", "pending"};

constexpr std::string_view kGalleryPage =
#include "embedded/gallery.html.inc"
    ;
constexpr std::string_view kGalleryScript =
#include "embedded/gallery.js.inc"
    ;

std::string Dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json ItemJson(const BatchItem& item) {
  Json json = {{"model", item.model},
               {"status", kOutcomeNames[static_cast<size_t>(item.outcome)]},
               {"bytes", item.bytes}};
  if (item.error) json["error"] = {{"code", item.error->code}, {"detail", item.error->what()}};
  if (item.files.empty()) return json;
  json["outputs"] = item.files;
  json["triangles"] = item.triangles;
  Json& warnings = json["warnings"] = Json::array();
  for (const Warning& warning : item.warnings) {
    warnings.push_back({{"code", warning.code}, {"message", warning.message}});
  }
  return json;
}

template <class ToJson>
std::string ListOf(const std::vector<BatchItem>& items, const ToJson& to_json) {
  std::string list = "[";
  for (const BatchItem& item : items)
    list += (list.size() == 1 ? "\n" : ",\n") + Dump(to_json(item));
  return list + "\n]";
}

}  // namespace

size_t BatchResult::Count(ThumbOutcome outcome) const {
  return std::ranges::count(items, outcome, &BatchItem::outcome);
}

std::string ReportJson(const BatchResult& result) {
  Json counts;
  for (size_t outcome = 0; outcome < kOutcomeNames.size(); ++outcome) {
    counts[kOutcomeNames[outcome]] = result.Count(static_cast<ThumbOutcome>(outcome));
  }
  return fmt::format("{{\"counts\":{},\"pruned\":{},\"image_revision\":{},\"models\":{}}}\n",
                     Dump(counts), result.pruned, kImageRevision, ListOf(result.items, ItemJson));
}

std::string GalleryHtml(const BatchResult& result, const std::string& title) {
  const std::string models = ListOf(result.items, [](const BatchItem& item) {
    Json json = ItemJson(item);
    json.erase("outputs");
    // Made here, from the name's own bytes, which JSON may not be able to hold.
    const auto picture = std::ranges::find_if(item.files, [](const auto& file) {
      return !file.ends_with(".npy") && !file.ends_with(".json");
    });
    if (picture != item.files.end()) json["url"] = PercentEncode(*picture);
    return json;
  });

  return FillPage(kGalleryPage, fmt::format(R"({{"title":{},"models":{}}})", Dump(title), models),
                  kGalleryScript);
}

std::string Summary(const BatchResult& result) {
  std::string summary;
  const auto add = [&](size_t count, std::string_view what) {
    if (count != 0) summary += fmt::format("{}{} {}", summary.empty() ? "" : ", ", count, what);
  };
  for (size_t outcome = 0; outcome < kOutcomeNames.size(); ++outcome) {
    add(result.Count(static_cast<ThumbOutcome>(outcome)), kOutcomeNames[outcome]);
  }
  add(std::ranges::count_if(result.items, [](const auto& item) { return !item.warnings.empty(); }),
      "with warnings");
  add(result.pruned, "pruned");
  add(result.set_aside,
      fmt::format("changed by others and moved to {}/{}", kThumbsStateFolder, kSetAsideFolder));
  return summary.empty() ? "No models were found" : summary;
}

}  // namespace rasterd
