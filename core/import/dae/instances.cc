#include "core/import/dae/instances.h"

#include <algorithm>
#include <optional>
#include <span>
#include <utility>

#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/import/dae/drawables.h"
#include "core/import/dae/joints.h"
#include "core/import/dae/materials.h"
#include "core/import/limits.h"

namespace rasterd::dae {
namespace {

// The number of the set that an <instance_material> gives to a texcoord, or kNoId.
uint32_t UvSetOf(Element binding, std::string_view texcoord) {
  const Element input = binding.find_child([&](Element child) {
    return Attribute(child, "semantic") == texcoord && KindOf(child) == "bind_vertex_input";
  });
  return ParseId(Attribute(input, "input_set"));
}

std::vector<Element> BindingsOf(Element instance) {
  return Children(Descend(instance, {"bind_material", "technique_common"}), "instance_material");
}

bool IsTextured(const Part& part) {
  return part.material->Map(MapKind::kBaseColor).image != nullptr;
}

class InstanceReader {
 public:
  InstanceReader(const Document& document, const ModelFile& file, const NodeTree& tree,
                 Model& model)
      : document_(document),
        tree_(tree),
        model_(model),
        materials_(document, file, model.warnings) {}

  MorphedNodes Read() {
    const RecipeFinder recipes(document_);
    for (const MeshInstance& instance : tree_.instances) Plan(instance.element, recipes);
    ParallelFor(jobs_.size(), [&](size_t i) {
      jobs_[i].drawable = MakeDrawable(document_, jobs_[i].recipe, jobs_[i].wanted_uv_sets);
    });
    for (const Job& job : jobs_) model_.warnings.Add(job.drawable.warnings);
    NumberFaces();

    for (std::span rest(tree_.instances); !rest.empty();) {
      const auto end = std::ranges::find_if(
          rest, [&](const MeshInstance& other) { return other.node != rest[0].node; });
      // SketchUp repeats textured faces in a plain colour, and the first drawn wins a tie in depth.
      for (const bool textured : {true, false}) {
        for (const MeshInstance& instance : std::span(rest.begin(), end)) Add(instance, textured);
      }
      rest = std::span(end, rest.end());
    }
    return std::move(morphed_);
  }

 private:
  struct Job {
    Recipe recipe;
    std::set<uint32_t> wanted_uv_sets;
    Drawable drawable;
  };

  // What the copies of one instance element share.
  struct Use {
    std::optional<size_t> job;
    std::optional<std::vector<Part>> parts;
  };

  [[nodiscard]] Element MaterialOf(Element binding) const {
    return document_.Find("material", Attribute(binding, "target"));
  }

  void Plan(Element instance, const RecipeFinder& recipes) {
    ThrowIfStopped();
    const auto [use, is_new] = uses_.try_emplace(instance);
    if (!is_new) return;
    const Recipe recipe = recipes.RecipeOf(instance, model_.warnings);
    if (!recipe.geometry) return;
    const auto [number, is_new_job] = job_numbers_.try_emplace(recipe, jobs_.size());
    if (is_new_job) jobs_.push_back({recipe});
    use->second.job = number->second;
    for (const Element binding : BindingsOf(instance)) {
      for (const std::string_view texcoord : materials_.TexcoordsOf(MaterialOf(binding))) {
        jobs_[number->second].wanted_uv_sets.insert(UvSetOf(binding, texcoord));
      }
    }
  }

  // A geometry counts once, however many controllers use it.
  void NumberFaces() {
    std::map<ptrdiff_t, std::vector<Drawable*>> by_place_in_file;
    for (Job& job : jobs_) {
      ThrowIfStopped();
      by_place_in_file[job.recipe.geometry.offset_debug()].push_back(&job.drawable);
    }
    FaceCounts earlier;
    for (const auto& [place, drawables] : by_place_in_file) {
      for (Drawable* drawable : drawables) {
        for (MeshPiece& piece : drawable->pieces) piece.NumberFacesAfter(earlier);
      }
      earlier += drawables[0]->face_counts;
    }
  }

  std::shared_ptr<const Material> Bind(Element binding, const Slot& slot) {
    // Without a binding, exporters mean the material that has the symbol's name.
    const Element material =
        binding ? MaterialOf(binding) : document_.Find("material", slot.symbol);
    if (!material) {
      if (binding) {
        model_.warnings.Add(
            Document::Missing("missing_material", binding, Attribute(binding, "target")));
      }
      return nullptr;
    }
    Texcoords on_second_set;
    if (slot.second_uv_set != kNoId) {
      for (const std::string_view texcoord : materials_.TexcoordsOf(material)) {
        if (UvSetOf(binding, texcoord) == slot.second_uv_set) on_second_set.insert(texcoord);
      }
    }
    return materials_.Get(material, on_second_set);
  }

  std::vector<Part> PartsOf(Element instance, Drawable& drawable) {
    std::map<std::string_view, Element> bindings;
    for (const Element binding : BindingsOf(instance)) {
      bindings.try_emplace(Trim(Attribute(binding, "symbol")), binding);
    }
    const bool is_plain_pair = bindings.size() == 1 && drawable.slots.size() == 1;
    std::vector<Part> parts;
    for (MeshPiece& piece : drawable.pieces) {
      ThrowIfStopped();
      const Slot& slot = drawable.slots[piece.Slot()];
      const auto found = is_plain_pair ? bindings.begin() : bindings.find(slot.symbol);
      parts.push_back(
          piece.WithMaterial(Bind(found != bindings.end() ? found->second : Element(), slot)));
    }
    return parts;
  }

  // Appends a node with the instance's parts that have a colour texture, or with the others.
  void Add(const MeshInstance& instance, bool textured) {
    ThrowIfStopped();
    Use& use = uses_.at(instance.element);
    if (!use.job) return;
    Drawable& drawable = jobs_[*use.job].drawable;
    if (!use.parts) use.parts = PartsOf(instance.element, drawable);
    Node node = {.parent = instance.node, .transform = Translation(drawable.origin)};
    for (const Part& part : *use.parts) {
      if (IsTextured(part) != textured) continue;
      CheckLimit(++parts_, kModelInstances);
      CheckLimit(primitives_ += part.mesh->PrimitiveCount(), kModelPrimitives);
      node.parts.push_back(part);
    }
    if (node.parts.empty()) return;
    if (drawable.skin) {
      if (!joints_) joints_.emplace(document_, tree_, model_);
      document_.Spend(sizeof(Joint) * drawable.skin->inverse_binds.size());
      node.skin = model_.skins.size();
      model_.skins.push_back(joints_->SkinOf(instance, *drawable.skin));
    }
    if (!drawable.morph_weights.empty()) {
      document_.Spend(sizeof(double) * drawable.morph_weights.size());
      node.morph_weights = drawable.morph_weights;
      morphed_[drawable.morph_weight_source].push_back(static_cast<int32_t>(model_.nodes.size()));
    }
    model_.nodes.push_back(std::move(node));
  }

  const Document& document_;
  const NodeTree& tree_;
  Model& model_;
  Materials materials_;
  std::optional<JointFinder> joints_;
  std::vector<Job> jobs_;
  std::map<Recipe, size_t> job_numbers_;
  std::map<Element, Use> uses_;
  MorphedNodes morphed_;
  uint64_t parts_ = 0;
  uint64_t primitives_ = 0;
};

}  // namespace

MorphedNodes AddInstances(const Document& document, const ModelFile& file, const NodeTree& tree,
                          Model& model) {
  return InstanceReader(document, file, tree, model).Read();
}

}  // namespace rasterd::dae
