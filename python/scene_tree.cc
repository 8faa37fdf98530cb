#include "python/scene_tree.h"

#include <fmt/core.h>

#include <array>
#include <cstring>
#include <nlohmann/json.hpp>
#include <utility>

#include "proto/limits.h"

namespace rasterd {
namespace {

namespace py = pybind11;

using NumberReader = double (*)(const char* place);

template <class T>
double ReadAs(const char* place) {
  T value;
  std::memcpy(&value, place, sizeof value);
  return static_cast<double>(value);
}

// For a format of Python's struct module. Null for the rare ones.
NumberReader ReaderOf(const std::string& format) {
  constexpr std::string_view kFormats = "dfbBhHiIlLqQ";
  constexpr std::array<NumberReader, kFormats.size()> kReaders = {
      ReadAs<double>,  ReadAs<float>,    ReadAs<int8_t>,  ReadAs<uint8_t>,
      ReadAs<int16_t>, ReadAs<uint16_t>, ReadAs<int32_t>, ReadAs<uint32_t>,
      ReadAs<ssize_t>, ReadAs<size_t>,   ReadAs<int64_t>, ReadAs<uint64_t>};
  const size_t position = format.size() == 1 ? kFormats.find(format[0]) : std::string::npos;
  return position != std::string::npos ? kReaders[position] : nullptr;
}

std::string TypeNameOf(py::handle value) { return Py_TYPE(value.ptr())->tp_name; }

// Its Errors get their pointers, and the start of their messages, on the way out.
class Converter {
 public:
  Converter(SceneTree::Arrays mode, std::vector<py::buffer_info>& buffers)
      : mode_(mode), buffers_(buffers) {}

  // NOLINTBEGIN(misc-no-recursion): the depth is limited
  void Convert(py::handle value, size_t depth, Json& place) {
    PyObject* const object = value.ptr();
    if (depth > kSceneNesting.most) throw LimitError(kSceneNesting, "");
    if (value.is_none()) {
      place = nullptr;
    } else if (PyFloat_Check(object)) {
      place = PyFloat_AS_DOUBLE(object);
    } else if (PyBool_Check(object)) {
      place = object == Py_True;
    } else if (PyLong_Check(object)) {
      int overflow = 0;
      const int64_t whole = PyLong_AsLongLongAndOverflow(object, &overflow);
      place = overflow == 0 ? Json(whole) : Json(static_cast<double>(py::float_(Own(value))));
    } else if (PyUnicode_Check(object)) {
      place = BytesOfName(value);
    } else if (PyDict_Check(object)) {
      ConvertMembers(py::reinterpret_borrow<py::dict>(value), depth, place);
    } else if (PyList_Check(object) || PyTuple_Check(object)) {
      ConvertElements(value, depth, place);
    } else if (!Refer(value, place)) {
      Convert(PlainFormOf(value), depth + 1, place);
    }
  }

  std::vector<NumberArray> arrays;

 private:
  static py::object Own(py::handle value) { return py::reinterpret_borrow<py::object>(value); }

  void ConvertMembers(const py::dict& members, size_t depth, Json& place) {
    if (members.size() > kKeysInObject.most) throw LimitError(kKeysInObject, "");
    place = Json::object();
    auto& converted = place.get_ref<Json::object_t&>();
    converted.reserve(members.size());
    for (const auto& [key, member] : members) {
      if (!PyUnicode_Check(key.ptr())) {
        throw Invalid(fmt::format("has a key of the type {}. Keys are strings.", TypeNameOf(key)));
      }
      auto& [name, json] = converted.emplace_back(BytesOfName(key), nullptr);
      try {
        Convert(name == "colors" ? BytesAsFractions(member) : Own(member), depth + 1, json);
      } catch (Error& error) {
        error.pointer.insert(0, PointerStep(name));
        throw;
      }
    }
  }

  void ConvertElements(py::handle elements, size_t depth, Json& place) {
    place = Json::array();
    auto& converted = place.get_ref<Json::array_t&>();
    converted.reserve(PySequence_Fast_GET_SIZE(elements.ptr()));
    for (ssize_t i = 0; i < PySequence_Fast_GET_SIZE(elements.ptr()); ++i) {
      try {
        Convert(Own(PySequence_Fast_GET_ITEM(elements.ptr(), i)), depth + 1,
                converted.emplace_back());
      } catch (Error& error) {
        error.pointer.insert(0, fmt::format("/{}", i));
        throw;
      }
    }
  }
  // NOLINTEND(misc-no-recursion)

  // Returns whether it is an array of numbers that can be read where it lies.
  bool Refer(py::handle value, Json& place) {
    if (mode_ != SceneTree::Arrays::kReferred || PyObject_CheckBuffer(value.ptr()) == 0 ||
        PyBytes_Check(value.ptr())) {
      return false;
    }
    py::buffer_info buffer = py::reinterpret_borrow<py::buffer>(value).request();
    NumberArray array = {static_cast<const char*>(buffer.ptr), {}, ReaderOf(buffer.format)};
    if (array.read == nullptr || buffer.ndim == 0) return false;
    for (ssize_t axis = 0; axis < buffer.ndim; ++axis) {
      array.axes.push_back({static_cast<size_t>(buffer.shape[axis]), buffer.strides[axis]});
    }
    place = Json::binary({}, arrays.size());
    arrays.push_back(std::move(array));
    buffers_.push_back(std::move(buffer));
    return true;
  }

  // Only an array's type tells 0 to 255 from 0 to 1, and a Document does not keep it.
  static py::object BytesAsFractions(py::handle value) {
    const py::object type = py::getattr(value, "dtype", py::none());
    return std::string(py::str(type)) == "uint8" ? value / py::float_(255.0) : Own(value);
  }

  static py::object PlainFormOf(py::handle value) {
    if (py::hasattr(value, "tolist")) {
      py::object plain = value.attr("tolist")();
      if (Py_TYPE(plain.ptr()) != Py_TYPE(value.ptr())) return plain;
      // NumPy's longdouble has no plain form, and gives itself.
      if (py::isinstance(value, py::module_::import("numbers").attr("Real"))) {
        return py::float_(plain);
      }
    }
    if (py::hasattr(value, "__fspath__")) return py::module_::import("os").attr("fsdecode")(value);
    const py::module_ kinds = py::module_::import("collections.abc");
    if (py::isinstance(value, kinds.attr("Mapping"))) return py::dict(Own(value));
    if (py::isinstance(value, kinds.attr("Sequence")) && !PyBytes_Check(value.ptr())) {
      return py::list(Own(value));
    }
    throw Invalid(
        fmt::format("is of the type {}. A scene holds dictionaries, lists, arrays, "
                    "numbers, strings and paths.",
                    TypeNameOf(value)));
  }

  static Error Invalid(const std::string& problem) {
    return {ErrorKind::kInvalid, "invalid_value", problem};
  }

  SceneTree::Arrays mode_;
  std::vector<py::buffer_info>& buffers_;
};

}  // namespace

std::string BytesOfName(py::handle name) {
  if (!PyUnicode_Check(name.ptr()))
    return py::bytes(py::module_::import("os").attr("fsencode")(name));
  ssize_t size = 0;
  if (const char* text = PyUnicode_AsUTF8AndSize(name.ptr(), &size)) {
    return {text, static_cast<size_t>(size)};
  }
  // Python spells the bytes of a name that is not UTF-8 as lone surrogates.
  PyErr_Clear();
  return py::bytes(name.attr("encode")("utf-8", "surrogateescape"));
}

SceneTree::SceneTree(py::handle scene, Arrays arrays) {
  Converter converter(arrays, buffers_);
  Json tree;
  try {
    converter.Convert(scene, 0, tree);
  } catch (const Error& error) {
    if (error.kind != ErrorKind::kInvalid) throw;
    throw Error(error.kind, error.code,
                fmt::format("{} {}", PlaceName(error.pointer), error.what()), error.pointer);
  }
  document_.emplace(std::move(tree), std::move(converter.arrays));
}

}  // namespace rasterd
