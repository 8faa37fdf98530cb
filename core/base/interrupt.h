#pragma once
#include <cstddef>
#include <functional>

// For a library's call that runs long, and has no way to be stopped.
namespace rasterd {

// Runs `call`. If the current work is stopped meanwhile, a signal's handler jumps out of it, at any
// instruction, and this throws. So except under HoldInterrupts, `call` may not allocate, lock,
// throw or own anything with a destructor. `bytes` is how much it reads and writes: a call with few
// is left to end by itself. Calls do not nest.
void RunInterruptibly(size_t bytes, const std::function<void()>& call);

// These pairs nest. A hold that is never released lasts until RunInterruptibly ends.
void HoldInterrupts() noexcept;
void ReleaseInterrupts() noexcept;

// What `work` throws keeps the hold, since unwinding must not be interrupted either.
template <class Work>
void Uninterrupted(const Work& work) {
  HoldInterrupts();
  work();
  ReleaseInterrupts();
}

}  // namespace rasterd
