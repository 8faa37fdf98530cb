#include "core/import/fbx/record.h"

#include <cmath>
#include <limits>

#include "core/base/stopping.h"
#include "core/import/fbx/little_endian.h"
#include "core/import/scanner.h"

namespace rasterd::fbx {
namespace {

Value RealValue(double number) {
  constexpr double kLargest = 9e18;
  return {number, std::abs(number) < kLargest ? static_cast<int64_t>(number) : 0};
}

template <class T>
std::optional<Value> TakeValue(std::string_view& bytes) {
  T number = 0;
  if (!TakeNumber(bytes, number)) return std::nullopt;
  if constexpr (std::is_floating_point_v<T>) {
    return RealValue(number);
  } else {
    return Value{static_cast<double>(number), number};
  }
}

// Ids use all 64 bits, which a double cannot hold.
int64_t IntegerOf(std::string_view digits, int64_t otherwise) {
  const bool negative = digits.starts_with('-');
  uint64_t sum = 0;
  for (const char digit : digits.substr(negative ? 1 : 0)) {
    if (!IsDigit(digit)) return otherwise;
    sum = sum * 10 + (digit - '0');
  }
  return static_cast<int64_t>(negative ? 0 - sum : sum);
}

}  // namespace

const Record& Record::operator[](std::string_view child) const {
  static constexpr Record kMissing;
  StopCheck check;
  for (const Record& record : *this) {
    check.Step();
    if (record.name == child) return record;
  }
  return kMissing;
}

std::optional<Value> Record::At(size_t index) const {
  ValueReader reader(*this);
  std::optional<Value> value = reader.Next();
  for (; value && index > 0; --index) value = reader.Next();
  return value;
}

std::string_view Record::String(size_t index) const {
  return At(index).value_or(Value{}).string.value_or("");
}

double Record::Number(double absent, size_t index) const {
  const std::optional<Value> value = At(index);
  return value && !value->string && std::isfinite(value->number) ? value->number : absent;
}

std::optional<Value> ValueReader::NextBinary() {
  std::string_view rest = rest_;
  char type = 0;
  std::optional<Value> value;
  if (!TakeNumber(rest, type)) return value;
  if (type == 'C' || type == 'B' || type == 'Z') value = TakeValue<uint8_t>(rest);
  if (type == 'Y') value = TakeValue<int16_t>(rest);
  if (type == 'I') value = TakeValue<int32_t>(rest);
  if (type == 'L') value = TakeValue<int64_t>(rest);
  if (type == 'F') value = TakeValue<float>(rest);
  if (type == 'D') value = TakeValue<double>(rest);
  uint32_t size = 0;
  if ((type == 'S' || type == 'R') && TakeNumber(rest, size) && size <= rest.size()) {
    value = {.string = rest.substr(0, size)};
    rest.remove_prefix(size);
  }
  if (value) rest_ = rest;
  return value;
}

std::optional<Value> ValueReader::NextText() {
  Scanner scanner(rest_);
  StopCheck check;
  for (scanner.SkipSpace(); scanner.Take(','); scanner.SkipSpace()) check.Step();
  rest_ = scanner.Rest();
  if (rest_.empty()) return std::nullopt;
  if (scanner.Take('"')) {
    const std::string_view string = rest_.substr(1, rest_.find('"', 1) - 1);
    rest_.remove_prefix(std::min(rest_.size(), string.size() + 2));
    return Value{.string = string};
  }
  scanner.Take('+');
  const char* start = scanner.Place();
  double number = 0;
  const bool is_number = scanner.ReadDecimal(number);
  const std::string_view digits(start, scanner.Place());
  const auto at_separator = [&] { return scanner.Peek() == ',' || IsSpace(scanner.Peek()); };
  Value value = RealValue(number);
  if (is_number && at_separator()) {
    value.integer = IntegerOf(digits, value.integer);
  } else if (is_number && (scanner.Peek() == '#' || scanner.Peek() == '(')) {
    value = RealValue(std::numeric_limits<double>::quiet_NaN());  // -1.#IND, or -nan(ind)
    for (; !at_separator(); scanner.Skip(1)) check.Step();
  } else {
    const char letter = LowerCase(scanner.Peek());
    if (is_number || letter < 'a' || letter > 'z') return std::nullopt;
    value = RealValue(scanner.Peek());
    scanner.Skip(1);
    if (!at_separator()) return std::nullopt;
  }
  rest_ = scanner.Rest();
  return value;
}

}  // namespace rasterd::fbx
