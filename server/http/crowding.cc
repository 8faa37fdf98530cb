#include "server/http/crowding.h"

#include <sys/resource.h>

#include <algorithm>
#include <functional>
#include <queue>
#include <tuple>
#include <vector>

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

// Evicts connections in their order of giving way, for as long as `must_go` says so of the next.
// For the sake of an `uploader`, only others that hold a body are considered.
void EvictWhile(Clients& clients, const std::function<bool(Rank)>& must_go,
                const Connection* uploader = nullptr) {
  if (!must_go(Rank::kStalled)) return;
  const Clock::time_point now = Clock::now();
  using Place = std::tuple<Rank, Clock::time_point, Connection*>;
  const auto place_of = [&](Connection* connection) {
    const Connection::Standing standing = connection->Stand();
    const bool is_spared = uploader != nullptr && (connection == uploader || !standing.holds_body);
    return Place(is_spared ? Rank::kKept : RankOf(standing, now), standing.since, connection);
  };
  std::vector<Place> places(clients.connections.size());
  std::ranges::transform(clients.connections, places.begin(), place_of);
  std::priority_queue line(std::greater<>(), std::move(places));
  while (!line.empty()) {
    const auto [rank, since, connection] = line.top();
    if (rank == Rank::kKept || !must_go(rank)) return;
    line.pop();
    if (rank == Rank::kStalled && connection->IsStillReceiving(kStall)) {
      line.push(place_of(connection));
    } else {
      connection->Evict();
    }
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
  EvictWhile(clients, [&](Rank rank) {
    return clients.Staying() > clients.limit + (rank == Rank::kMoving ? kSpareConnections : 0);
  });
}

void EvictAnyConnection(Clients& clients) {
  EvictWhile(clients,
             [&, before = clients.evicted](Rank /*rank*/) { return clients.evicted == before; });
}

bool TrimBodies(Clients& clients, uint64_t most_bytes, const Connection& uploader) {
  if (clients.body_bytes <= most_bytes) return true;
  EvictWhile(
      clients, [&](Rank rank) { return rank == Rank::kStalled && clients.body_bytes > most_bytes; },
      &uploader);
  return clients.body_bytes <= most_bytes;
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
