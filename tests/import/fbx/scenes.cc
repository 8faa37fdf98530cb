#include "scenes.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/uri.h"
#include "core/image/deflate.h"
#include "core/import/fbx/tree.h"

namespace rasterd {
namespace {

std::string Word(size_t value) { return BytesOf(static_cast<uint32_t>(value)); }

class BinaryWriter {
 public:
  BinaryWriter(const std::string& text, uint32_t version)
      : tree_(AsBytes(text)), wide_(version >= 7500) {
    file_ = std::string("Kaydara FBX Binary  \0\x1A\0", 23) + Word(version);
    WriteChildren(tree_.Root());
  }

  [[nodiscard]] const std::string& File() const { return file_; }

 private:
  [[nodiscard]] std::string Size(size_t size) const { return wide_ ? BytesOf(size) : Word(size); }

  [[nodiscard]] std::string Array(const fbx::Record& record) const {
    const Buffer<double> numbers = tree_.List<double>(record);
    const bool bits = record.name == "KeyAttrDataFloat";
    std::string data;
    for (const double number : numbers) {
      data += bits ? Word(static_cast<int64_t>(number)) : BytesOf(number);
    }
    if (wide_ && !data.empty()) data = AsText(DeflateRows(AsBytes(data)));
    return (bits ? "f" : "d") + Word(numbers.size()) + Word(wide_ ? 1 : 0) + Word(data.size()) +
           data;
  }

  static std::string Values(const fbx::Record& record) {
    std::string values;
    fbx::ValueReader reader(record);
    while (const std::optional<fbx::Value> value = reader.Next()) {
      if (!value->string) {
        const bool whole = value->number == static_cast<double>(value->integer);
        values += whole ? "L" + BytesOf(value->integer) : "D" + BytesOf(value->number);
        continue;
      }
      std::string text(*value->string);
      if (const size_t colons = text.find("::"); colons != std::string::npos) {
        text = text.substr(colons + 2) + std::string("\0\1", 2) + text.substr(0, colons);
      }
      if (record.name == "Content") text = AsText(DecodeBase64(text));
      values += "S" + Word(text.size()) + text;
    }
    return values;
  }

  // NOLINTNEXTLINE(misc-no-recursion): the tests' files are shallow
  void WriteChildren(const fbx::Record& parent) {
    for (const fbx::Record& record : parent) {
      const bool is_array = record.values.starts_with('*');
      const std::string values = is_array ? Array(record) : Values(record);
      const size_t start = file_.size();
      file_ += Size(0) + Size(1) + Size(values.size()) + static_cast<char>(record.name.size());
      file_ += std::string(record.name) + values;
      if (!is_array && record.descendants > 0) WriteChildren(record);
      file_.replace(start, Size(0).size(), Size(file_.size()));
    }
    file_ += Size(0) + Size(0) + Size(0) + '\0';
  }

  fbx::Tree tree_;
  bool wide_;
  std::string file_;
};

}  // namespace

int FbxScene::Add(std::string_view kind, std::string_view subkind, const std::string& body,
                  std::string_view name) {
  objects_ += fmt::format("{0}: {1}, \"{0}::{2}\", \"{3}\" {{\n{4}}}\n", kind, ++last_id_, name,
                          subkind, body);
  return last_id_;
}

int FbxScene::Link(int source, int destination, std::string_view property) {
  links_ += property.empty()
                ? fmt::format("C: \"OO\",{},{}\n", source, destination)
                : fmt::format("C: \"OP\",{},{}, \"{}\"\n", source, destination, property);
  return source;
}

int FbxScene::Node(const std::string& properties, int parent, std::string_view name) {
  return Link(Add("Model", "Mesh", FbxProperties(properties), name), parent);
}

int FbxScene::Triangle(int node, const std::string& more) {
  return Link(Add("Geometry", "Mesh",
                  FbxArray("Vertices", "1,0,0,0,1,0,0,0,1") +
                      FbxArray("PolygonVertexIndex", "0,1,-3") + more),
              node);
}

int FbxScene::Material(int node, const std::string& properties) {
  return Link(Add("Material", "", FbxProperties(properties)), node);
}

int FbxScene::Texture(std::string_view file, const std::string& properties) {
  return Add("Texture", "",
             fmt::format("RelativeFilename: \"{}\"\n", file) + FbxProperties(properties));
}

void FbxScene::AddLayer(const std::string& properties) {
  if (stack_ == 0) stack_ = Add("AnimationStack", "", "", "walk");
  layer_ = Link(Add("AnimationLayer", "", FbxProperties(properties)), stack_);
}

void FbxScene::Animate(int object, std::string_view property, std::string_view component,
                       const std::vector<double>& seconds, std::string_view values,
                       const std::string& more) {
  if (layer_ == 0) AddLayer("");
  std::vector<int64_t> ticks(seconds.size());
  std::ranges::transform(seconds, ticks.begin(), [](double time) { return time * 46186158000; });
  const int node = Link(Link(Add("AnimationCurveNode", "", ""), layer_), object, property);
  Link(Add("AnimationCurve", "",
           FbxArray("KeyTime", fmt::format("{}", fmt::join(ticks, ","))) +
               FbxArray("KeyValueFloat", values) + more),
       node, fmt::format("d|{}", component));
}

std::string FbxScene::Text() const {
  return "; FBX 7.4.0 project file\nFBXHeaderExtension:  {\nFBXVersion: 7400\n}\n" + header +
         "Objects:  {\n" + objects_ + "}\nConnections:  {\n" + links_ + "}\n";
}

Model FbxScene::Import(const FileContents& others) const {
  Model model = ImportText(Text(), others);
  for (const uint32_t version : {7400, 7500}) {
    const Model binary = ImportText(BinaryFbx(Text(), version), others);
    EXPECT_TRUE(DrawSame(model, binary));
    EXPECT_EQ(PosedCorners(model, {.time = 0.3}), PosedCorners(binary, {.time = 0.3}));
    EXPECT_EQ(model.warnings.List(), binary.warnings.List());
  }
  return model;
}

std::string FbxProperty(std::string_view name, std::string_view values) {
  return fmt::format("P: \"{}\", \"\", \"\", \"A\",{}\n", name, values);
}

std::string FbxProperties(const std::string& properties) {
  return "Properties70:  {\n" + properties + "}\n";
}

std::string FbxArray(std::string_view name, std::string_view numbers) {
  return fmt::format("{}: *{} {{\na: {}\n}}\n", name, std::ranges::count(numbers, ',') + 1,
                     numbers);
}

std::string BinaryFbx(const std::string& text, uint32_t version) {
  return BinaryWriter(text, version).File();
}

std::vector<Vec3> PosedCorners(const Model& model, const PoseOptions& options) {
  std::vector<Vec3> corners;
  for (const Item& item : Pose(model, options).items) {
    for (const uint32_t index : item.mesh->indices) {
      corners.push_back(TransformPoint(item.transform, Widen(item.mesh->positions[index])));
    }
  }
  return corners;
}

}  // namespace rasterd
