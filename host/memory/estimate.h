#pragma once
#include <cstdint>

#include "proto/load/source.h"
#include "proto/request.h"
#include "host/memory/memory_budget.h"

// Estimates of memory, in bytes.
namespace rasterd {

// For parsing this much JSON. Returns what it took.
uint64_t ReserveToParse(uint64_t bytes, Reservation& reservation);

// For the largest view, with its outputs being encoded.
uint64_t MemoryToDraw(const Request& request);

// What an archive's largest file unpacks to; 0 for any other file.
uint64_t MemoryToUnpack(const SourceFile& file);

// Of a loaded model, without its images.
uint64_t MemoryOf(const Model& model);

}  // namespace rasterd
