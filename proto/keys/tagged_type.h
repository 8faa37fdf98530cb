#pragma once
#include <fmt/core.h>

#include <string>
#include <string_view>
#include <vector>

#include "proto/keys/keys.h"
#include "proto/keys/suggest.h"
#include "proto/keys/types.h"

namespace rasterd {

// The type of an object whose "type" says which other keys it has.
template <class T>
class TaggedType {
 public:
  struct Kind {
    std::string_view name;
    Declaration<T> declare;
  };
  enum class Tag { kRequired, kFirstByDefault };

  TaggedType(Tag tag, std::vector<Kind> kinds) : tag_(tag), kinds_(std::move(kinds)) {
    for (const Kind& kind : kinds_) names_.push_back(kind.name);
  }

  [[nodiscard]] T Read(const Value& value) const {
    Keys keys(value);
    const std::optional<Value> tag = value.Member("type");
    T fields{};
    Declare(keys, tag ? ReadChoice(*tag, names_) : 0, fields);
    const std::optional<std::string_view> unknown = keys.FirstUnknown();
    const bool stray = unknown && SuggestionByMeaning(*unknown, keys.Known()).empty();
    for (size_t other = 0; stray && other < kinds_.size(); ++other) {
      const Keys others = Describe(other);
      const std::string meant = SuggestionByMeaning(*unknown, others.Known());
      if (!others.Knows(*unknown) && meant.empty()) continue;
      keys.Finish(fmt::format(R"({} That key goes with "type": "{}".)", meant, names_[other]));
    }
    keys.Finish();
    return fields;
  }

  [[nodiscard]] Json Schema() const {
    std::vector<Json> schemas;
    for (size_t kind = 0; kind < kinds_.size(); ++kind) schemas.push_back(Describe(kind).Schema());
    return AnyOf(schemas);
  }

  // `kind` is a position among the kinds.
  [[nodiscard]] Json WriteAs(size_t kind, T fields) const {
    Keys keys(Keys::Mode::kWrite);
    Declare(keys, kind, fields);
    return keys.Members();
  }

 private:
  void Declare(Keys& keys, size_t kind, T& fields) const {
    const ChoiceType<size_t> only_this = {{names_[kind]}};
    const std::string description = fmt::format("One of {}.", Alternatives(names_));
    size_t choice = 0;
    if (kind == 0 && tag_ == Tag::kFirstByDefault) {
      keys.Add("type", choice, only_this, description);
    } else {
      keys.AddRequired("type", choice, only_this, description);
    }
    kinds_[kind].declare(keys, fields);
  }

  [[nodiscard]] Keys Describe(size_t kind) const {
    Keys keys(Keys::Mode::kDescribe);
    T fields{};
    Declare(keys, kind, fields);
    return keys;
  }

  Tag tag_;
  std::vector<Kind> kinds_;
  std::vector<std::string_view> names_;
};

}  // namespace rasterd
