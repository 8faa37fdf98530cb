#pragma once
#include <string>

#include "core/base/error.h"

namespace rasterd {

// Runs `work`, and puts `pointer` before the JSON Pointer of an Error that the scene caused in it.
template <class Work>
auto Locate(const std::string& pointer, const Work& work) {
  try {
    return work();
  } catch (Error& error) {
    if (error.kind != ErrorKind::kStopped) error.pointer.insert(0, pointer);
    throw;
  }
}

// Runs `work`, and puts a file's name before the message of an Error.
template <class Work>
auto NamingFile(const std::string& name, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    throw Error(error.kind, error.code, name + ": " + error.what());
  }
}

}  // namespace rasterd
