// rasterd._native. The package in rasterd/ gives it its public form, and _native.pyi describes it.
#include <pybind11/pybind11.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "core/import/import.h"
#include "host/cache/cached_source.h"
#include "host/child/process.h"
#include "host/files/disk_source.h"
#include "host/memory/resources.h"
#include "proto/render.h"
#include "proto/report/inspect.h"
#include "python/gil_free.h"
#include "python/scene_argument.h"
#include "python/uploads.h"

namespace rasterd {
namespace {

namespace py = pybind11;

// `errors` says what becomes of bytes that are not UTF-8.
py::str TextOf(std::string_view text, const char* errors = "replace") {
  PyObject* const made = PyUnicode_DecodeUTF8(text.data(), std::ssize(text), errors);
  if (made == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::str>(made);
}

py::str PathOf(std::string_view path) { return TextOf(path, "surrogateescape"); }

py::list PathsOf(const std::vector<std::string>& paths) {
  py::list list;
  for (const std::string& path : paths) list.append(PathOf(path));
  return list;
}

std::vector<std::string> NamesIn(const py::iterable& paths) {
  std::vector<std::string> names;
  for (const py::handle path : paths) names.push_back(BytesOfName(path));
  return names;
}

py::list ListOf(const Warnings& warnings) {
  py::list list;
  for (const auto& [code, message] : warnings.List())
    list.append(py::make_tuple(code, TextOf(message)));
  return list;
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 gives the signature
void RaiseError(std::exception_ptr thrown) {
  try {
    if (thrown) std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const py::object type = py::module_::import("rasterd._errors").attr("Error");
    PyErr_SetObject(type.ptr(),
                    type(TextOf(error.what()), error.code, TextOf(error.pointer)).ptr());
  }
}

py::buffer_info BufferOf(const Array& array) {
  const bool is_bytes = array.dtype.ends_with('1');
  const ssize_t size = is_bytes ? 1 : 4;
  std::vector<ssize_t> shape = {array.height, array.width, array.channels};
  std::vector<ssize_t> strides = {size * array.channels * array.width, size * array.channels, size};
  const ssize_t axes = array.channels > 1 ? 3 : 2;
  shape.resize(axes);
  strides.resize(axes);
  // Nothing else writes to an image that was taken from its frame.
  return {const_cast<uint8_t*>(array.values.view.data()),
          size,
          is_bytes                ? "B"
          : array.dtype[1] == 'f' ? "f"
                                  : "I",
          axes,
          std::move(shape),
          std::move(strides)};
}

class Rendered {
 public:
  explicit Rendered(InMemory made) : made_(std::move(made)) {}

  [[nodiscard]] py::list Outputs() const {
    py::list list;
    for (size_t i = 0; i < made_.outputs.size(); ++i) {
      const auto* array = std::get_if<Array>(&made_.outputs[i]);
      const auto file = [&] { return py::bytes(AsText(std::get<Bytes>(made_.outputs[i]))); };
      list.append(py::make_tuple(TextOf(made_.manifest.outputs[i].name),
                                 array != nullptr ? py::cast(*array) : py::object(file())));
    }
    return list;
  }

  [[nodiscard]] py::list WarningList() const { return ListOf(made_.manifest.warnings); }

  // It does not wait for a turn to work, as a queue's thread may pickle a result while Python
  // exits.
  [[nodiscard]] py::str ManifestText() const { return TextOf(ManifestJson(made_.manifest)); }

 private:
  InMemory made_;
};

// Keeps assets and memory between calls. Thread-safe.
class Session {
 public:
  Session(int threads, uint64_t cache_size, const py::iterable& asset_roots)
      : threads_(threads), cache_(cache_size), roots_(NamesIn(asset_roots)) {}

  std::unique_ptr<Rendered> Render(const py::object& scene) {
    InMemory made;
    With(scene, [&](const Request& request, const Source& source) {
      made = RenderInMemory(request, source, memory_);
    });
    return std::make_unique<Rendered>(std::move(made));
  }

  py::tuple Inspect(const py::object& scene) {
    Inspection inspection;
    With(scene, [&](const Request& request, const Source& source) {
      inspection = rasterd::Inspect(request, source);
    });
    return py::make_tuple(TextOf(inspection.json), ListOf(inspection.warnings));
  }

  [[nodiscard]] py::tuple FilesOfModel(const py::object& path) const {
    const std::string name = BytesOfName(path);
    ModelFiles files;
    RunWithoutGil(threads_, [&] { files = FindModelFiles(name, roots_.Current()); });
    return py::make_tuple(PathsOf(files.found), PathsOf(files.missing),
                          PathOf(SplitModelReference(name).member), std::move(files.searches));
  }

  [[nodiscard]] bool FindTheSame(const Searches& searches) const {
    if (searches.matches.empty()) return true;
    bool same = false;
    RunWithoutGil(1, [&] { same = searches.FindTheSame(roots_.Current()); });
    return same;
  }

 private:
  void With(const py::object& scene,
            const std::function<void(const Request&, const Source&)>& use) {
    SceneArgument argument(scene, SceneTree::Arrays::kReferred);
    RunWithoutGil(threads_, [&] {
      const Request request = Request::FromDocument(argument.Open());
      const DiskSource disk(DiskSource::Reader::kOwner, argument.Folder(), roots_.Current(), {},
                            DiskSource::Holding::kCopied);
      use(request, CachedSource(disk, cache_));
    });
  }

  int threads_;
  Cache cache_;
  LiveRoots roots_;
  FrameMemory memory_;
};

// A checked scene as JSON. `rename(path, is_model)` gives each file's new name, or None.
py::bytes SceneText(const py::object& scene, const py::function& rename) {
  SceneArgument argument(scene, SceneTree::Arrays::kCopied);
  std::vector<FileReference> files;
  Document* document = nullptr;
  RunWithoutGil(1, [&] {
    files.clear();
    document = &argument.Open();
    document->ListFilesIn(files);
    Request::FromDocument(*document);
  });
  for (FileReference& file : files) {
    const std::string path = file.name.starts_with('/') ? file.name : argument.Folder() + file.name;
    py::object name;
    try {
      name = rename(PathOf(path), file.is_model);
    } catch (py::error_already_set& raised) {
      if (py::hasattr(raised.value(), "pointer")) raised.value().attr("pointer") = file.pointer;
      throw;
    }
    if (name.is_none()) continue;
    std::ranges::replace(file.pointer, '/', '.');
    document->SetString(file.pointer.substr(1), BytesOfName(name));
  }
  return document->Root().Dump();
}

void Define(py::module_& module) {
  py::register_local_exception_translator(RaiseError);
  py::class_<Array>(module, "Array", py::buffer_protocol(), py::module_local())
      .def_buffer(BufferOf)
      .def("header", [](const Array& array) { return py::bytes(array.Header()); });
  const py::class_<Searches> searches(module, "Searches", py::module_local());
  py::class_<Rendered>(module, "Rendered", py::module_local())
      .def("outputs", &Rendered::Outputs)
      .def("warnings", &Rendered::WarningList)
      .def("manifest", &Rendered::ManifestText);
  py::class_<Session>(module, "Session", py::module_local())
      .def(py::init<int, uint64_t, const py::iterable&>())
      .def("render", &Session::Render)
      .def("inspect", &Session::Inspect)
      .def("files_of_model", &Session::FilesOfModel)
      .def("find_the_same", &Session::FindTheSame);
  module.def("scene_text", SceneText);
  module.def("available_cpus", [] { return AvailableCpus(); });
  module.def("set_own_file", [](const py::object& path) { SetOwnFile(BytesOfName(path)); });
  module.attr("version") = RASTERD_VERSION;

  py::module_::import("os").attr("register_at_fork")(
      py::arg("before") = py::cpp_function(BeforeFork),
      py::arg("after_in_parent") = py::cpp_function(AfterForkInParent),
      py::arg("after_in_child") = py::cpp_function(AfterForkInChild));
  py::module_::import("atexit").attr("register")(py::cpp_function(BeforeExit));
}

}  // namespace
}  // namespace rasterd

// NOLINTNEXTLINE: the macro's own code
PYBIND11_MODULE(_native, module) { rasterd::Define(module); }
