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
#include "server/system/log.h"

namespace rasterd {
namespace {

using Tcp = asio::ip::tcp;

constexpr Seconds kTick{0.02};

class Server {
 public:
  explicit Server(const ServerOptions& options) : service_(options) {
    const Tcp::endpoint endpoint(asio::ip::make_address(options.host), options.port);
    try {
      acceptor_ = Tcp::acceptor(io_, endpoint);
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
        CloseLongestIdle();
        return AfterTick(accept_timer_, &Server::Accept);
      }
      Accept();
      if (clients_.connections.size() >= service_.options.connection_limit && !CloseLongestIdle()) {
        return;
      }
      StartConnection(std::move(socket), service_, clients_);
    });
  }

  // So silent clients cannot keep others out. Returns false if all are busy.
  bool CloseLongestIdle() {
    Connection* longest = nullptr;
    for (Connection* connection : clients_.connections) {
      if (connection->IsIdle() && (longest == nullptr || connection->Since() < longest->Since())) {
        longest = connection;
      }
    }
    if (longest != nullptr) longest->Abort();
    return longest != nullptr;
  }

  void AfterTick(asio::steady_timer& timer, void (Server::*step)()) {
    timer.expires_after(Ticks(kTick));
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
