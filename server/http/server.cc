#include "server/http/server.h"

#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <optional>

#include "server/http/connection.h"
#include "server/http/crowding.h"
#include "server/system/log.h"

namespace rasterd {
namespace {

using Tcp = asio::ip::tcp;

constexpr Seconds kTick{0.02};
constexpr Seconds kPatrolTick{0.25};

class Server {
 public:
  explicit Server(const ServerOptions& options) : service_(options) {
    clients_.limit = AffordableConnections(options.connection_limit);
    const Tcp::endpoint endpoint(asio::ip::make_address(options.host), options.port);
    try {
      acceptor_ = Tcp::acceptor(io_, endpoint);
      acceptor_.non_blocking(true);
    } catch (const boost::system::system_error& error) {
      throw Error(ErrorKind::kSystem, "cannot_listen",
                  fmt::format("Cannot listen on {} port {}: {}. Choose another with --port.",
                              options.host, options.port, error.code().message()));
    }
    runners_.emplace(service_.state, options.runners, [this](const std::string& id) {
      asio::post(io_, [this, id] {
        for (Connection* connection : clients_.connections) connection->Wake(id);
      });
    });
  }

  [[nodiscard]] Tcp::endpoint Endpoint() const { return acceptor_.local_endpoint(); }

  void Run() {
    Accept();
    signals_.async_wait(
        [this](const boost::system::error_code& /*error*/, int /*signal*/) { Close(); });
    while (!io_.stopped()) {
      try {
        io_.run();
      } catch (const std::exception&) {
        // Such as no memory for a body. Only the connection whose step threw is lost.
        LogCurrentError("A connection was lost");
      }
    }
  }

 private:
  void Accept() {
    acceptor_.async_accept([this](const boost::system::error_code& error, Tcp::socket socket) {
      if (!acceptor_.is_open()) return;
      if (error) {
        // Out of file descriptors: clients wait in the backlog until some are free.
        EvictAnyConnection(clients_);
        return AfterTick(accept_timer_, &Server::Accept);
      }
      Accept();
      StartConnection(std::move(socket), service_, clients_);
      if (clients_.Staying() > clients_.limit) AcceptMore();
      TrimConnections(clients_);
      if (!std::exchange(is_patrolling_, true)) Patrol();
    });
  }

  // At the limit, a turn of the loop is long and so is the search for what to evict. One of each
  // for every connection would leave a health check in the backlog for seconds.
  void AcceptMore() {
    for (size_t i = 0; i < kSpareConnections / 4; ++i) {
      boost::system::error_code error;
      Tcp::socket socket = acceptor_.accept(error);
      if (error) return;
      StartConnection(std::move(socket), service_, clients_);
    }
  }

  // A stall is no event, so it is looked for while there are connections.
  void Patrol() {
    TrimConnections(clients_);
    if (service_.state.memory.IsAwaited()) DropUnreadAnswers(clients_);
    is_patrolling_ = !clients_.connections.empty();
    if (is_patrolling_) AfterTick(patrol_timer_, &Server::Patrol, kPatrolTick);
  }

  void AfterTick(asio::steady_timer& timer, void (Server::*step)(), Seconds tick = kTick) {
    timer.expires_after(Ticks(tick));
    timer.async_wait([this, step](const boost::system::error_code& error) {
      if (!error) (this->*step)();
    });
  }

  // It goes on listening, so that /readyz can say why work is refused.
  void Close() {
    Log(LogLevel::kInfo, "Shutting down");
    service_.closing = true;
    runners_->Close();
    for (Connection* connection : clients_.connections) connection->WindDown();
    abort_at_ = Clock::now() + Ticks(service_.options.grace);
    signals_.async_wait([this](const boost::system::error_code& error, int /*signal*/) {
      if (!error) abort_at_ = Clock::now();
    });
    AwaitEnd();
  }

  void AwaitEnd() {
    const bool is_idle =
        runners_->IsIdle() && std::ranges::all_of(clients_.connections, &Connection::IsIdle);
    if (acceptor_.is_open() && (is_idle || Clock::now() >= abort_at_)) {
      acceptor_.close();
      for (Connection* connection : clients_.connections) connection->Abort();
    }
    if (!acceptor_.is_open() && clients_.connections.empty()) return io_.stop();
    AfterTick(end_timer_, &Server::AwaitEnd);
  }

  asio::io_context io_{1};
  Service service_;
  Clients clients_;
  Tcp::acceptor acceptor_{io_};
  asio::signal_set signals_{io_, SIGINT, SIGTERM};
  asio::steady_timer accept_timer_{io_};
  asio::steady_timer end_timer_{io_};
  asio::steady_timer patrol_timer_{io_};
  bool is_patrolling_ = false;
  Clock::time_point abort_at_;
  std::optional<Runners> runners_;
};

}  // namespace

void Serve(const ServerOptions& options,
           const std::function<void(const std::string& url, int port)>& on_listening) {
  // Each connection may need two descriptors, and the usual soft limit is 1024.
  if (rlimit files = {}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
  Server server(options);
  const Tcp::endpoint endpoint = server.Endpoint();
  const std::string address = endpoint.address().to_string();
  on_listening(
      fmt::format("http://{}:{}", endpoint.address().is_v6() ? "[" + address + "]" : address,
                  endpoint.port()),
      endpoint.port());
  server.Run();
}

}  // namespace rasterd
