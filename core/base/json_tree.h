#pragma once
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/base/error.h"

// JSON trees whose size a user decides. nlohmann's destructor allocates as much again as a list
// takes, where a shortage would end the process, and its parser cannot be stopped. `Json` is
// nlohmann::json or ordered_json.
namespace rasterd {

// Empties a list or an object without allocating, so that it can be destroyed or replaced.
template <class Json>
void Dismantle(Json& value) noexcept {  // NOLINT(misc-no-recursion): a tree's depth is bounded
  if (auto* list = value.template get_ptr<typename Json::array_t*>()) {
    for (; !list->empty(); list->pop_back()) Dismantle(list->back());
  } else if (auto* members = value.template get_ptr<typename Json::object_t*>()) {
    for (auto& member : *members) Dismantle(member.second);
    members->clear();
  }
}

// An object's member, which is added as null if it is not there.
template <class Json>
typename Json::object_t::value_type& MemberOf(Json& object, std::string key) {
  auto& members = object.template get_ref<typename Json::object_t&>();
  if constexpr (requires { members.capacity(); }) {
    if (const auto found = members.find(key); found != members.end()) return *found;
    if (members.size() == members.capacity()) {
      // Left to grow by itself, an ordered object would copy its values.
      typename Json::object_t larger;
      larger.reserve(2 * members.size() + 4);
      for (const auto& member : members) larger.emplace_back(member.first, nullptr);
      for (size_t i = 0; i < members.size(); ++i)
        larger.data()[i].second.swap(members.data()[i].second);
      members.swap(larger);
    }
    return members.emplace_back(std::move(key), nullptr);
  } else {
    return *members.try_emplace(std::move(key)).first;
  }
}

struct JsonRules {
  size_t most_depth = 1000;
  size_t most_keys = SIZE_MAX;  // in one object
  bool keys_may_repeat = true;  // then the last one counts
};

// For the caller to put into words. what() is nlohmann's own message, for a fault of syntax.
struct JsonError : std::runtime_error {
  enum class Fault { kSyntax, kTooDeep, kTooManyKeys, kRepeatedKey };

  JsonError(Fault its_fault, std::string its_pointer, const char* message = "", size_t read = 0)
      : std::runtime_error(message),
        fault(its_fault),
        pointer(std::move(its_pointer)),
        position(read) {}

  Fault fault;
  std::string pointer;  // for the other faults
  size_t position;      // of a fault of syntax: how many bytes had been read
};

// Owns a tree, and takes it apart without allocating.
template <class Json>
class JsonTree {
 public:
  JsonTree() = default;
  // Accepts comments and a byte-order mark. Throws JsonError, or what ThrowIfStopped does.
  JsonTree(std::string_view text, const JsonRules& rules) : JsonTree() {
    Builder builder(root, rules);
    Json::sax_parse(Cursor{text.data()}, Cursor{text.data() + text.size()}, &builder,
                    Json::input_format_t::json, true, /*ignore_comments=*/true);
  }
  JsonTree(const JsonTree&) = delete;
  JsonTree& operator=(const JsonTree&) = delete;
  ~JsonTree() { Dismantle(root); }

  Json root;

 private:
  // NOLINTBEGIN(readability-identifier-naming): the standard and nlohmann name these members.
  // Checks for a stop as it goes, even within one long string.
  struct Cursor {
    using iterator_category = std::forward_iterator_tag;
    using value_type = char;
    using difference_type = ptrdiff_t;
    using pointer = const char*;
    using reference = const char&;

    reference operator*() const { return *at; }
    Cursor& operator++() {
      if (static_cast<uint16_t>(reinterpret_cast<uintptr_t>(++at)) == 0) [[unlikely]]
        ThrowIfStopped();
      return *this;
    }
    bool operator==(const Cursor&) const = default;

    const char* at;
  };

  // Puts each value straight into the tree, so that an exception leaves nothing elsewhere.
  class Builder {
   public:
    Builder(Json& top, const JsonRules& rules) : rules_(rules), next_(&top) {}

    bool null() { return Put(nullptr); }
    bool boolean(bool value) { return Put(value); }
    bool number_integer(int64_t value) { return Put(value); }
    bool number_unsigned(uint64_t value) { return Put(value); }
    bool number_float(double value, const std::string& /*text*/) { return Put(value); }
    bool string(std::string& value) { return Put(std::move(value)); }
    bool binary(typename Json::binary_t& /*value*/) { return false; }
    bool start_object(size_t /*size*/) { return Open(Json::value_t::object); }
    bool end_object() { return Close(); }
    bool end_array() { return Close(); }

    bool start_array(size_t /*size*/) {
      Open(Json::value_t::array);
      // Most lists are vectors or colours, which would otherwise grow three times.
      constexpr size_t kUsualSize = 4;
      list_->reserve(kUsualSize);
      return true;
    }

    bool key(std::string& name) {
      Json& object = *open_.back().container;
      const size_t known = object.size();
      auto& [its_key, value] = MemberOf(object, std::move(name));
      open_.back().key = &its_key;
      if (known >= rules_.most_keys) Fail(JsonError::Fault::kTooManyKeys);
      if (object.size() == known && !rules_.keys_may_repeat) Fail(JsonError::Fault::kRepeatedKey);
      Dismantle(value);
      next_ = &value;
      return true;
    }

    bool parse_error(size_t position, const std::string& /*token*/,
                     const typename Json::exception& error) {
      throw JsonError(JsonError::Fault::kSyntax, "", error.what(), position);
    }
    // NOLINTEND(readability-identifier-naming)

   private:
    struct Level {
      Json* container;
      const std::string* key = nullptr;  // the latest, in an object
    };

    template <class Value>
    bool Put(Value&& value) {
      if (list_ != nullptr) {
        next_ = &list_->emplace_back(std::forward<Value>(value));
      } else {
        *next_ = Json(std::forward<Value>(value));
      }
      return true;
    }

    bool Open(typename Json::value_t type) {
      Put(type);
      if (open_.size() >= rules_.most_depth) Fail(JsonError::Fault::kTooDeep);
      open_.push_back({next_});
      list_ = next_->template get_ptr<typename Json::array_t*>();
      return true;
    }

    bool Close() {
      open_.pop_back();
      list_ = open_.empty() ? nullptr
                            : open_.back().container->template get_ptr<typename Json::array_t*>();
      return true;
    }

    [[noreturn]] void Fail(JsonError::Fault fault) const {
      typename Json::json_pointer place;
      for (const Level& level : open_) {
        place /= level.key != nullptr ? *level.key : std::to_string(level.container->size() - 1);
      }
      throw JsonError(fault, place.to_string());
    }

    const JsonRules& rules_;
    std::vector<Level> open_;
    typename Json::array_t* list_ = nullptr;  // the innermost container, if that is a list
    Json* next_;                              // where a value goes otherwise
  };
};

}  // namespace rasterd
