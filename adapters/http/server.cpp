#include "adapters/http/server.hpp"

#include <fmt/core.h>
#include <pthread.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

#include <algorithm>
#include <csignal>
#include <map>
#include <mutex>
#include <thread>

#include "adapters/http/connection.hpp"

namespace reckon {
namespace {

using Clock = std::chrono::steady_clock;
using Need = ServedConnection::Need;

}  // namespace

// All threads wait on one epoll. A socket is armed for one event at a time, so whoever gets that event owns it.
class HttpServer::Pool {
 public:
  explicit Pool(ServerOptions options)
      : options_(std::move(options)), listener_(listen_on(options_.address, options_.purpose)) {
    if (!arm(EPOLL_CTL_ADD, stop_.get(), EPOLLIN) || !arm(EPOLL_CTL_ADD, listener_.get(), EPOLLIN | EPOLLONESHOT)) {
      throw ServeError(fmt::format("cannot serve {}: {}", options_.purpose, std::generic_category().message(errno)));
    }
    for (int i = 0; i < options_.threads; ++i) threads_.emplace_back([this] { work(); });
  }

  ~Pool() {
    eventfd_write(stop_.get(), 1);
    for (std::thread& thread : threads_) thread.join();
  }

  int port() const { return port_of(listener_); }

 private:
  // What any thread may know of a connection, under the mutex.
  struct Client {
    std::unique_ptr<ServedConnection> connection;
    Clock::time_point since = Clock::now();  // When it began its request, or to be idle.
    bool idle = false;
    std::uint64_t answers = 0;
    std::size_t buffered = 0;
    bool dismissed = false;
  };

  bool arm(int operation, int socket, std::uint32_t events) {
    epoll_event event{.events = events, .data = {.fd = socket}};
    return epoll_ctl(epoll_.get(), operation, socket, &event) == 0;
  }

  void work() {
    // Signals are for the main thread. This also keeps a write to a closed socket from raising SIGPIPE.
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    Responder responder(options_.routes);
    while (true) {
      epoll_event event{};
      if (epoll_wait(epoll_.get(), &event, 1, enforce_limits()) != 1) continue;
      if (event.data.fd == stop_.get()) return;
      event.data.fd == listener_.get() ? admit() : serve(event.data.fd, responder);
    }
  }

  void admit() {
    Descriptor socket(accept4(listener_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
    if (socket.get() < 0 && (errno == EMFILE || errno == ENFILE))
      std::this_thread::sleep_for(100ms);  // Rather than spin.
    arm(EPOLL_CTL_MOD, listener_.get(), EPOLLIN | EPOLLONESHOT);
    if (socket.get() < 0) return;
    const int number = socket.get();
    auto connection =
        std::make_unique<ServedConnection>(std::move(socket), options_.certificate ? options_.certificate() : nullptr);
    const std::lock_guard lock(mutex_);
    if (arm(EPOLL_CTL_ADD, number, EPOLLIN | EPOLLONESHOT)) clients_.emplace(number, Client{std::move(connection)});
  }

  void serve(int socket, Responder& responder) {
    std::unique_lock lock(mutex_);
    Client& client = clients_.at(socket);
    if (std::exchange(client.idle, false)) client.since = Clock::now();
    Need need = Need::nothing_more;
    if (!client.dismissed) {
      lock.unlock();
      need = client.connection->advance(responder);
      lock.lock();
    }
    if (need == Need::nothing_more ||
        !arm(EPOLL_CTL_MOD, socket, (need == Need::input ? EPOLLIN : EPOLLOUT) | EPOLLONESHOT)) {
      clients_.erase(socket);
      return;
    }
    if (client.answers != client.connection->answers()) client.since = Clock::now();
    client.answers = client.connection->answers();
    client.idle = client.connection->idle();
    client.buffered = client.connection->buffered();
  }

  // The socket may be another thread's just now. Shutting it down raises an event, whose owner closes it.
  static void dismiss(Client& client) {
    client.dismissed = true;
    shutdown(client.connection->socket(), SHUT_RDWR);
  }

  // Returns the milliseconds until the next deadline, or -1 if there is none.
  int enforce_limits() {
    const std::lock_guard lock(mutex_);
    const Clock::time_point now = Clock::now();
    Clock::time_point next = Clock::time_point::max();
    Client* oldest = nullptr;
    Client* largest = nullptr;
    std::size_t count = 0;
    std::size_t buffered = 0;
    for (auto& [socket, client] : clients_) {
      const Clock::time_point deadline =
          client.since + (client.idle ? options_.idle_timeout : options_.request_timeout);
      if (!client.dismissed && deadline <= now) dismiss(client);
      if (client.dismissed) continue;
      next = std::min(next, deadline);
      ++count;
      buffered += client.buffered;
      if (oldest == nullptr || client.since < oldest->since) oldest = &client;
      if (largest == nullptr || client.buffered > largest->buffered) largest = &client;
    }
    if (oldest == nullptr || largest == nullptr) return -1;
    if (count > options_.max_connections) dismiss(*oldest);
    if (buffered > options_.max_buffered_bytes) dismiss(*largest);
    return static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(next - now).count());
  }

  const ServerOptions options_;
  Descriptor listener_;
  Descriptor epoll_{checked(epoll_create1(EPOLL_CLOEXEC), "epoll_create1")};
  Descriptor stop_{checked(eventfd(0, EFD_CLOEXEC), "eventfd")};
  std::mutex mutex_;
  std::map<int, Client> clients_;  // By socket.
  std::vector<std::thread> threads_;
};

HttpServer::HttpServer(ServerOptions options) : pool_(std::make_unique<Pool>(std::move(options))) {}
HttpServer::~HttpServer() = default;

int HttpServer::port() const { return pool_->port(); }

}  // namespace reckon
