#pragma once
#include <cstddef>

#include "server/http/connection.h"

// When places, room for bodies or memory run short, connections that only hold them give way to
// those that would use them. Only the I/O thread calls these.
namespace rasterd {

// Places beyond the limit, where a new connection waits until it is plain which one has stalled.
// Only half of them may go to work, so a health check always finds one.
inline constexpr size_t kSpareConnections = 64;

// The most connections, up to `wanted`, for which the process has file descriptors.
size_t AffordableConnections(size_t wanted);

// While there are more than the limit, evicts stalled connections, and then long polls.
void TrimConnections(Clients& clients);
// Evicts a connection that is not at work, however briefly it has waited, if there is one.
void EvictAnyConnection(Clients& clients);

// Evicts others' stalled uploads until all bodies take at most `most_bytes`. Returns whether they
// do.
bool TrimBodies(Clients& clients, uint64_t most_bytes, const Connection& uploader);

// Evicts the connections whose answers hold memory and are not being read.
void DropUnreadAnswers(Clients& clients);

}  // namespace rasterd
