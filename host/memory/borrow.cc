#include "host/memory/borrow.h"

#include <optional>
#include <utility>

#include "core/base/work_limits.h"

namespace rasterd {
namespace {

struct Loan {
  explicit Loan(SharedBytes borrowed) : bytes(std::move(borrowed)) {}
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;
  ~Loan() {
    const WorkScope uncounted({});
    // Others may keep the file mapped, and nobody pays for its pages then.
    if (bytes.owner.use_count() > 1) bytes.Evict(bytes.view);
    bytes = {};
  }

  std::optional<ForeignMemory> charge;
  SharedBytes bytes;
};

SharedBytes Lend(SharedBytes bytes, uint64_t cost) {
  const auto loan = std::make_shared<Loan>(std::move(bytes));
  if (cost != 0) loan->charge.emplace(cost);
  SharedBytes lent = loan->bytes;
  lent.owner = {loan, lent.owner.get()};
  return lent;
}

}  // namespace

std::shared_ptr<const void> Borrow(std::shared_ptr<const void> owner, uint64_t bytes) {
  return Lend({.owner = std::move(owner)}, bytes).owner;
}

SharedBytes Borrow(SharedBytes bytes) {
  const uint64_t size = bytes.view.size();
  return Lend(std::move(bytes), size);
}

}  // namespace rasterd
