#include "server/render/submission.h"

#include <charconv>
#include <set>

#include "core/base/error.h"
#include "proto/scene_spec.h"
#include "server/render/asset_names.h"
#include "server/store/digest.h"
#include "server/system/shared_bytes.h"

namespace rasterd {
namespace {

// The stored form is a row of netstrings without their commas. Each record is three of them: its
// kind, a name and its content.
constexpr std::string_view kSceneRecord = "scene";
constexpr std::string_view kModelRecord = "model";
constexpr std::string_view kSettingRecord = "setting";
constexpr std::string_view kFileRecord = "file";

SharedBytes TakeField(SharedBytes& packed) {
  const std::string_view text = AsText(packed.view);
  size_t size = 0;
  const size_t start =
      std::from_chars(text.data(), text.data() + text.size(), size).ptr - text.data() + 1;
  if (start == 1 || start > text.size() || size > text.size() - start) {
    throw Error(ErrorKind::kSystem, "input_damaged",
                "The job's stored input is damaged. Send it again.");
  }
  SharedBytes field = packed.Slice(start, size);
  packed = packed.Slice(start + size, text.size() - start - size);
  return field;
}

}  // namespace

Request Submission::Parse() const {
  return model ? Request::FromTemplate(AsText(scene.view), *model, settings)
               : Request::FromScene(AsText(scene.view), settings);
}

std::string Submission::FilesFingerprint() const {
  Digest digest;
  for (const auto& [name, bytes] : files) {
    digest.AddField(name).AddField(std::to_string(bytes.view.size())).Add(bytes);
  }
  return digest.Hex();
}

std::string Submission::Fingerprint(const std::string& files_fingerprint) const {
  Digest digest;
  for (const SharedBytes& piece : Submission{scene, model, settings}.Pack()) digest.Add(piece);
  return digest.AddField(files_fingerprint).Hex();
}

std::vector<SharedBytes> Submission::Pack() const {
  std::vector<SharedBytes> pieces;
  const auto add = [&](std::string_view kind, std::string_view name, const SharedBytes& content) {
    std::string head;
    for (const std::string_view field : {kind, name}) {
      head.append(std::to_string(field.size())).append(":").append(field);
    }
    pieces.push_back(OwnText(head + std::to_string(content.view.size()) + ":"));
    pieces.push_back(content);
  };
  add(kSceneRecord, "", scene);
  if (model) add(kModelRecord, *model, {});
  for (const Setting& setting : settings) add(kSettingRecord, setting.key, OwnText(setting.value));
  for (const auto& [name, bytes] : files) add(kFileRecord, name, bytes);
  return pieces;
}

Submission Submission::Unpack(const SharedBytes& packed) {
  Submission submission;
  for (SharedBytes rest = packed; !rest.view.empty();) {
    const std::string_view kind = AsText(TakeField(rest).view);
    const std::string name(AsText(TakeField(rest).view));
    const SharedBytes content = TakeField(rest);
    if (kind == kSceneRecord) submission.scene = content;
    if (kind == kModelRecord) submission.model = name;
    if (kind == kSettingRecord) {
      submission.settings.push_back({name, std::string(AsText(content.view))});
    }
    if (kind == kFileRecord) submission.files[name] = content;
  }
  return submission;
}

std::vector<std::string> AssetsOf(const Request& request) {
  std::set<std::string> ids;
  for (const std::string& name : request.Spec().FileNames()) {
    if (IsAssetName(name)) ids.insert(AssetOf(name));
  }
  return {ids.begin(), ids.end()};
}

}  // namespace rasterd
