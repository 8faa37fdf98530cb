#include "core/import/dae/drawables.h"

#include <fmt/core.h>

#include <utility>

#include "core/import/recentre.h"

namespace rasterd::dae {

RecipeFinder::RecipeFinder(const Document& document) : document_(document) {
  // Blender writes shape keys as a morph that no node uses.
  if (document.WrittenBy() != Exporter::kBlender) return;
  for (const Element controller : document.Library("library_controllers", "controller")) {
    if (const Element morph = Child(controller, "morph")) {
      loose_morphs_.try_emplace(document.Find("geometry", Attribute(morph, "source")), morph);
    }
  }
}

Recipe RecipeFinder::RecipeOf(Element instance, Warnings& warnings) const {
  if (KindOf(instance) == "geometry") return {instance};
  Recipe recipe;
  std::string_view url = Attribute(instance, "url");
  // A controller may have its geometry's id, so the kind that is expected comes first.
  Element controller =
      KindOf(instance) == "instance_controller" ? document_.Find("controller", url) : Element();
  while (controller || !(recipe.geometry = document_.Find("geometry", url))) {
    if (!controller) controller = document_.Find("controller", url);
    const Element skin = Child(controller, "skin");
    const Element step = skin ? skin : Child(controller, "morph");
    if (!step) {
      warnings.Add(Document::Missing("skipped_geometry", instance, url));
      return {};
    }
    Element& place = skin ? recipe.skin : recipe.morph;
    if (place) {
      warnings.Add({"skipped_geometry", fmt::format("{} is left out: it has two <{}>s in a row.",
                                                    Describe(instance), KindOf(step))});
      return {};
    }
    place = step;
    url = Attribute(step, "source");
    controller = {};
  }
  const auto loose = loose_morphs_.find(recipe.geometry);
  if (!recipe.morph && loose != loose_morphs_.end()) recipe.morph = loose->second;
  return recipe;
}

Drawable MakeDrawable(const Document& document, const Recipe& recipe,
                      const std::set<uint32_t>& wanted_uv_sets) {
  Drawable made;
  Geometry geometry = ReadGeometry(document, recipe.geometry, wanted_uv_sets, made.warnings);
  made.face_counts = geometry.face_counts;
  if (geometry.groups.empty()) return made;
  Morph morph;
  if (recipe.morph) morph = ReadMorph(document, recipe.morph, geometry.points, made.warnings);
  const Recentred points = Recentre(geometry.points);
  geometry.points = Buffer<Vec3>();
  std::vector<PointWeight> weights;
  if (recipe.skin) {
    SkinBinding& skin = made.skin.emplace(ReadSkinBinding(document, recipe.skin));
    skin.bind_shape = skin.bind_shape * Translation(points.origin);
    weights = ReadSkinWeights(document, recipe.skin, points.positions.size(),
                              skin.inverse_binds.size(), made.warnings);
  }
  document.Spend(geometry.slots.size() * morph.sequences.size() * sizeof(SparseShape));
  for (PolygonMesh& group : geometry.groups) {
    group.points = points.positions;
    group.sequences = morph.sequences;
    group.weights = weights;
    for (MeshPiece& piece : MakePieces(std::move(group))) made.pieces.push_back(std::move(piece));
  }
  made.slots = std::move(geometry.slots);
  made.origin = points.origin;
  made.morph_weights = std::move(morph.weights);
  made.morph_weight_source = morph.weight_source;
  return made;
}

}  // namespace rasterd::dae
