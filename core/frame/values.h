#pragma once
#include <cstdlib>
#include <memory>
#include <typeindex>
#include <utility>
#include <vector>

namespace rasterd {

// At most one value of each type. So a pass can hand on something new without a list to add it to.
class Values {
 public:
  template <class T, class... Arguments>
  void Make(Arguments&&... arguments) {
    values_.emplace_back(typeid(T), std::make_shared<T>(std::forward<Arguments>(arguments)...));
  }

  // For a value that outlives these.
  template <class T>
  void Lend(const T& value) {
    values_.emplace_back(typeid(T), Pointer(Pointer(), &value));
  }

  // Null if there is none.
  template <class T>
  [[nodiscard]] const T* Find() const {
    for (const auto& [type, value] : values_) {
      if (type == typeid(T)) return static_cast<const T*>(value.get());
    }
    return nullptr;
  }

  // There must be one.
  template <class T>
  [[nodiscard]] const T& Get() const {
    const T* value = Find<T>();
    if (value == nullptr) std::abort();
    return *value;
  }

 private:
  using Pointer = std::shared_ptr<const void>;

  std::vector<std::pair<std::type_index, Pointer>> values_;
};

}  // namespace rasterd
