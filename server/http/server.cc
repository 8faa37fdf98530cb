#include "server/http/server.h"

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/signal_set.hpp>

#include "server/http/connection.h"
#include "server/system/errors.h"

namespace rasterd {
namespace {

using Tcp = asio::ip::tcp;

// Shorter than the ten seconds after which container runtimes kill a process.
constexpr Seconds kGrace{7};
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
  }

  [[nodiscard]] Tcp::endpoint Endpoint() const { return acceptor_.local_endpoint(); }

  void Run() {
    Accept();
    signals_.async_wait([this](const beast::error_code& /*error*/, int /*signal*/) { Close(); });
    while (!io_.stopped()) {
      try {
        io_.run();
      } catch (const std::exception&) {
        // Such as no memory for a body. Only the connection whose step threw is lost.
        LogEvent(CurrentError().what());
      }
    }
  }

 private:
  void Accept() {
    acceptor_.async_accept([this](const beast::error_code& error, Tcp::socket socket) {
      if (service_.closing) return;
      if (error) {
        // Out of file descriptors: clients wait in the backlog until some are free.
        return AfterTick(&Server::Accept);
      }
      Accept();
      std::make_shared<Connection>(std::move(socket), service_)->ReadHeaders();
    });
  }

  void AfterTick(void (Server::*step)()) {
    timer_.expires_after(Ticks(kTick));
    timer_.async_wait([this, step](const beast::error_code& error) {
      if (!error) (this->*step)();
    });
  }

  void Close() {
    LogEvent("Shutting down");
    service_.closing = true;
    acceptor_.close();
    for (Connection* connection : service_.connections) connection->CloseIfIdle();
    abort_at_ = std::chrono::steady_clock::now() + Ticks(kGrace);
    signals_.async_wait([this](const beast::error_code& error, int /*signal*/) {
      if (!error) Abort();
    });
    AwaitConnections();
  }

  void AwaitConnections() {
    if (service_.connections.empty()) return io_.stop();
    if (abort_at_ && std::chrono::steady_clock::now() > *abort_at_) Abort();
    AfterTick(&Server::AwaitConnections);
  }

  void Abort() {
    abort_at_.reset();
    for (Connection* connection : service_.connections) connection->Abort();
  }

  asio::io_context io_{1};
  Service service_;
  Tcp::acceptor acceptor_{io_};
  asio::signal_set signals_{io_, SIGINT, SIGTERM};
  asio::steady_timer timer_{io_};
  std::optional<std::chrono::steady_clock::time_point> abort_at_;
};

}  // namespace

void Serve(const ServerOptions& options,
           const std::function<void(const std::string& url, int port)>& on_listening) {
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
