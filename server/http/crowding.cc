#include "server/http/crowding.h"

#include <sys/resource.h>

#include <algorithm>
#include <utility>

namespace rasterd {
namespace {

constexpr Seconds kStall{1};
// An answer cost a render, so it gets longer; but less than a request waits for memory.
constexpr Seconds kUnread{5};

// In the order in which they give way.
enum class Rank { kStalled, kPolling, kMoving, kKept };

Rank RankOf(const Connection::Standing& standing, Clock::time_point now) {
  if (standing.awaits == Connection::Awaits::kWork) return Rank::kKept;
  if (standing.awaits == Connection::Awaits::kJob) return Rank::kPolling;
  return now - standing.since >= kStall ? Rank::kStalled : Rank::kMoving;
}

// Evicts whichever is first to give way, down to the rank `last`. Returns whether there was one.
// For the sake of an `uploader`, it must be another that holds a body.
bool EvictOne(Clients& clients, Rank last, const Connection* uploader = nullptr) {
  const Clock::time_point now = Clock::now();
  for (;;) {
    Connection* first = nullptr;
    std::pair first_place(last, Clock::time_point::max());
    for (Connection* connection : clients.connections) {
      const Connection::Standing standing = connection->Stand();
      const std::pair place(RankOf(standing, now), standing.since);
      if (place >= first_place) continue;
      if (uploader != nullptr && (connection == uploader || !standing.holds_body)) continue;
      first = connection;
      first_place = place;
    }
    if (first == nullptr) return false;
    if (first_place.first == Rank::kStalled && first->IsStillReceiving(kStall)) continue;
    first->Evict();
    return true;
  }
}

}  // namespace

size_t AffordableConnections(size_t wanted) {
  constexpr rlim_t kOtherFiles = 128;
  rlimit files = {};
  if (getrlimit(RLIMIT_NOFILE, &files) != 0) return wanted;
  // Each may have a file for its body.
  const rlim_t all = (files.rlim_cur - std::min(files.rlim_cur, kOtherFiles)) / 2;
  return std::min<rlim_t>(wanted, std::max<rlim_t>(all, kSpareConnections + 1) - kSpareConnections);
}

void TrimConnections(Clients& clients) {
  while (clients.Staying() > clients.limit) {
    const bool has_spare = clients.Staying() < clients.limit + kSpareConnections;
    if (!EvictOne(clients, has_spare ? Rank::kPolling : Rank::kMoving)) return;
  }
}

void EvictAnyConnection(Clients& clients) { EvictOne(clients, Rank::kMoving); }

bool TrimBodies(Clients& clients, uint64_t most_bytes, const Connection& uploader) {
  while (clients.body_bytes > most_bytes) {
    if (!EvictOne(clients, Rank::kStalled, &uploader)) return false;
  }
  return true;
}

void DropUnreadAnswers(Clients& clients) {
  const Clock::time_point now = Clock::now();
  for (Connection* connection : clients.connections) {
    const Connection::Standing standing = connection->Stand();
    if (standing.holds_memory && now - standing.since >= kUnread &&
        !connection->IsStillReceiving(kUnread)) {
      connection->Evict();
    }
  }
}

}  // namespace rasterd
