#include "server/routes/asset_routes.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "proto/json/text.h"
#include "server/http/preconditions.h"
#include "server/http/problem.h"
#include "server/http/service.h"
#include "server/http/zip_writer.h"
#include "server/routes/bodies.h"
#include "server/routes/pages.h"
#include "server/routes/within_limits.h"
#include "server/system/shared_bytes.h"

namespace rasterd {
namespace {

Error NoSuchAsset(const std::string& id) {
  return Refuse(Refusal::kNotFound, AssetNotFound(id).what());
}

// A set of files is stored as a zip, so that its id does not depend on the form's boundary.
std::vector<SharedBytes> PiecesOf(const std::map<std::string, SharedBytes>& files) {
  if (files.size() == 1) return {files.begin()->second};
  ZipWriter zip;
  for (const auto& [name, bytes] : files) zip.Add(name, bytes);
  zip.Finish();
  return zip.Take();
}

}  // namespace

HttpResponse HandlePutAsset(const HttpRequest& request) {
  Reservation reservation(request.service->state.memory, Reservation::Use::kRequest);
  std::vector<SharedBytes> pieces;
  reservation.Run(CurrentLimits().stop, [&] { pieces = PiecesOf(ReadFiles(request)); });
  const std::string id = request.service->state.backend.PutAsset(pieces);
  HttpResponse response = JsonResponse(JsonText({{"id", id}, {"bytes", TotalSize(pieces)}}), 201);
  response.headers.emplace_back("Location", "/v1/assets/" + id);
  return response;
}

HttpResponse HandleListAssets(const HttpRequest& request) {
  const size_t size = PageSizeOf(request);
  const std::string cursor = request.Query("cursor").value_or("");
  if (!cursor.empty() && !IsAssetName(cursor)) throw BadCursor();
  // One more tells whether there is a next page.
  const std::vector<AssetRecord> found =
      request.service->state.backend.Records().ListAssets(cursor, size + 1);
  return AnswerWithinLimits(request, [&](Reservation& /*reservation*/) {
    Json assets = Json::array();
    for (const AssetRecord& asset : std::span(found).first(std::min(size, found.size()))) {
      assets.push_back({{"id", asset.id}, {"bytes", asset.bytes}});
    }
    const Json next = found.size() > size ? Json(found[size - 1].id) : Json();
    return JsonResponse(JsonText({{"assets", std::move(assets)}, {"next", next}}));
  });
}

HttpResponse HandleGetAsset(const HttpRequest& request) {
  const std::string& id = request.parameters[0];
  const Backend& backend = request.service->state.backend;
  if (!backend.Records().FindAsset(id)) throw NoSuchAsset(id);
  const std::string tag = '"' + id + '"';
  if (ClientHolds(request, tag) && backend.HasAsset(id, Scrutiny::kFull)) {
    return {304, "", {}, {{"ETag", tag}}};
  }
  std::optional<SharedBytes> bytes = backend.GetAsset(id);
  if (!bytes) throw NoSuchAsset(id);
  // An asset may be a web page, which must never run as one of ours.
  return {200,
          "application/octet-stream",
          std::move(*bytes),
          {{"ETag", tag}, {"Content-Disposition", "attachment"}}};
}

HttpResponse HandleDeleteAsset(const HttpRequest& request) {
  const std::string& id = request.parameters[0];
  const Backend& backend = request.service->state.backend;
  if (!backend.Records().FindAsset(id)) throw NoSuchAsset(id);
  CheckMayDelete(request, '"' + id + '"');
  if (backend.DeleteAsset(id)) return {204};
  if (!backend.Records().FindAsset(id)) throw NoSuchAsset(id);
  throw Refuse(
      Refusal::kAssetInUse,
      fmt::format("A job or batch that has not ended needs {}. Wait for it, or cancel it.", id));
}

}  // namespace rasterd
