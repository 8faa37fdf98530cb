#include "core/import/dae/package.h"

#include <fmt/core.h>

#include <map>
#include <utility>

#include "core/base/paths.h"
#include "core/base/text.h"
#include "core/import/dae/dae.h"
#include "core/import/dae/kml.h"
#include "core/import/dae/textures.h"
#include "core/import/limits.h"

namespace rasterd {
namespace {

using dae::KmlModel;

// An archive in which some paths lead to other files.
class AliasedFiles : public FileSource {
 public:
  // The aliases are relative to the model.
  AliasedFiles(const FileSource& archive, const std::string& model_path,
               const std::map<std::string, std::string>& aliases, SideFiles& finder)
      : archive_(archive) {
    for (const auto& [written, target] : aliases) {
      const std::optional<SideFile> file = finder.Find(target, model_path);
      if (!file) continue;
      const std::string path(dae::PathOfUri(written));
      const std::string folder(path.starts_with('/') ? "" : FolderOf(model_path));
      targets_[NormalPath(folder + path)] = file->path;
    }
  }

  [[nodiscard]] std::optional<SharedBytes> Open(const std::string& path) const override {
    const auto target = targets_.find(path);
    return archive_.Open(target != targets_.end() ? target->second : path);
  }
  [[nodiscard]] std::vector<std::string> List() const override { return archive_.List(); }
  [[nodiscard]] std::string MissingHint() const override { return archive_.MissingHint(); }

 private:
  const FileSource& archive_;
  std::map<std::string, std::string> targets_;
};

// Puts a copy of `part` into `whole`, below a new node. Their first animations play together.
void AppendModel(const Model& part, const Mat4& transform, Model& whole) {
  CheckLimit(whole.nodes.size() + part.nodes.size(), kModelInstances);
  whole.nodes.push_back({.transform = transform});
  const auto first = static_cast<int32_t>(whole.nodes.size());
  for (Node node : part.nodes) {
    ThrowIfStopped();
    node.parent += first;  // from kRoot to the new node
    if (node.skin) *node.skin += whole.skins.size();
    whole.nodes.push_back(std::move(node));
  }
  for (const Skin& skin : part.skins) {
    for (Joint& joint : whole.skins.emplace_back(skin)) joint.node += first;
  }
  for (const ModelCamera& camera : part.cameras) whole.cameras.emplace_back(camera).node += first;
  whole.warnings.Add(part.warnings);
  if (part.animations.empty()) return;
  whole.animations.resize(1);
  for (const AnimationChannel& channel : part.animations[0].channels) {
    whole.animations[0].channels.emplace_back(channel).node += first;
  }
}

void CheckPartLimits(const Model& model, uint64_t& parts, uint64_t& primitives) {
  for (const Node& node : model.nodes) {
    CheckLimit(parts += node.parts.size(), kModelInstances);
    for (const Part& part : node.parts) {
      CheckLimit(primitives += part.mesh->PrimitiveCount(), kModelPrimitives);
    }
  }
}

// To metres with Z up, by the table of axes in the specification.
Mat4 ToEarth(const MeasuredModel& measured) {
  const Vec3 up = measured.model.up;
  const Mat4 turn = up.z > 0   ? Mat4{}
                    : up.y > 0 ? FromAxes({1, 0, 0}, {0, 0, 1}, {0, -1, 0})
                               : FromAxes({0, 0, 1}, {-1, 0, 0}, {0, -1, 0});
  return turn * Scaling(Vec3{1, 1, 1} * measured.meters);
}

class PackageReader {
 public:
  PackageReader(const FileSource& archive, Warnings& warnings)
      : root_{.files = archive}, finder_(root_, unused_), warnings_(warnings) {}

  std::optional<Model> Read(const std::string& index_path) {
    std::vector<std::pair<KmlModel, SideFile>> found;
    for (KmlModel& entry : EntriesOf(index_path)) {
      std::optional<SideFile> file = finder_.FindContent(dae::PathOfUri(entry.href), index_path);
      if (file && LowerCase(file->path).ends_with(".dae")) {
        found.emplace_back(std::move(entry), std::move(*file));
      } else {
        warnings_.Add(
            {"missing_file", fmt::format("The model {} that {} names is no DAE file in the "
                                         "archive, and is left out.",
                                         Quote(entry.href), BaseNameOf(index_path))});
      }
    }
    if (found.empty()) return std::nullopt;
    return found.size() == 1 ? Load(found[0].first, found[0].second).model : Combine(found);
  }

 private:
  // None if the index is broken: the archive is then read as any other zip.
  [[nodiscard]] std::vector<KmlModel> EntriesOf(const std::string& index_path) const {
    const SharedBytes bytes = root_.files.Open(index_path).value_or(SharedBytes());
    try {
      if (LowerCase(index_path).ends_with(".kml")) return dae::ReadKmlModels(AsText(bytes.view));
      pugi::xml_document xml;
      ParseXml(AsText(bytes.view), xml);
      const std::string_view uri = dae::TextOf(
          xml.find_node([](dae::Element element) { return dae::KindOf(element) == "dae_root"; }));
      if (!uri.empty()) return {{std::string(uri.substr(0, uri.find('#')))}};
    } catch (const Error& error) {
      if (error.kind != ErrorKind::kInvalid) throw;
    }
    return {};
  }

  MeasuredModel Load(const KmlModel& entry, const SideFile& file) {
    const AliasedFiles files(root_.files, file.path, entry.aliases, finder_);
    try {
      return ReadMeasuredDae({file.path, file.bytes, files});
    } catch (const Error& error) {
      throw Error(error.kind, error.code, fmt::format("{}: {}", file.path, error.what()));
    }
  }

  Model Combine(const std::vector<std::pair<KmlModel, SideFile>>& found) {
    Model whole = {.format = "dae", .up = {0, 0, 1}, .unit = "meter", .meters = 1};
    std::map<std::pair<std::string, decltype(KmlModel::aliases)>, MeasuredModel> loaded;
    uint64_t parts = 0;
    uint64_t primitives = 0;
    for (const auto& [entry, file] : found) {
      const auto [known, is_new] = loaded.try_emplace({file.path, entry.aliases});
      if (is_new) known->second = Load(entry, file);
      CheckPartLimits(known->second.model, parts, primitives);
      AppendModel(known->second.model, entry.placement * ToEarth(known->second), whole);
    }
    return whole;
  }

  const ModelFile root_;
  Warnings unused_;
  SideFiles finder_;
  Warnings& warnings_;
};

}  // namespace

std::optional<Model> ReadDaePackage(const FileSource& archive, const std::string& folder,
                                    Warnings& warnings) {
  std::optional<std::string> manifest;
  std::optional<std::string> kml;
  for (const std::string& path : archive.List()) {
    if (FolderOf(path) != folder) continue;
    const std::string name = LowerCase(BaseNameOf(path));
    if (name == "manifest.xml") manifest = path;
    if (name == "doc.kml" || (!kml && name.ends_with(".kml"))) kml = path;
  }
  if (!manifest && !kml) return std::nullopt;
  PackageReader reader(archive, warnings);
  std::optional<Model> model = manifest ? reader.Read(*manifest) : std::nullopt;
  return model || !kml ? std::move(model) : reader.Read(*kml);
}

}  // namespace rasterd
