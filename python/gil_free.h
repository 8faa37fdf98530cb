#pragma once
#include <functional>

// Work that runs without the GIL, and what it owes to a process that forks, ends or gets Ctrl+C.
namespace rasterd {

// Call it with the GIL. Runs `work` without, on up to `threads` threads. On the main thread, Ctrl+C
// stops it, and runs Python's handler; if that raises nothing, the work starts again.
void RunWithoutGil(int threads, const std::function<void()>& work);

// For os.register_at_fork and atexit. The first waits until no work runs, and so holds no lock.
void BeforeFork();
void AfterForkInParent();
void AfterForkInChild();
// Stops the work of daemon threads for good, as what it uses is about to be destroyed.
void BeforeExit();

}  // namespace rasterd
