#pragma once
#include <curl/curl.h>

#include <chrono>
#include <memory>
#include <span>
#include <string>

#include "core/base/buffer.h"
#include "server/store/data_folder.h"

namespace rasterd {

// While it lives, each request of this thread times out after so long in all. Otherwise one times
// out only when its server falls silent. An inner scope can only shorten the time.
class TimeLimit {
 public:
  explicit TimeLimit(std::chrono::milliseconds time);
  TimeLimit(const TimeLimit&) = delete;
  TimeLimit& operator=(const TimeLimit&) = delete;
  ~TimeLimit();

  static bool IsInForce();

 private:
  std::chrono::milliseconds outer_;
};

struct Reply {
  CURLcode result = CURLE_OK;
  long status = 0;
  SharedBytes body;
};

// HTTP requests, one at a time, over a connection that is kept. No redirection is followed.
class Transfer {
 public:
  // Large answers are spooled in `data`.
  explicit Transfer(const DataFolder& data);

  // Forgets all about the last request.
  void Begin(const char* method, const std::string& url);
  template <class Value>
  void Set(CURLoption option, Value value) {
    curl_easy_setopt(easy_.get(), option, value);
  }
  void AddHeader(const std::string& line);
  // The pieces must last until Finish.
  void SetBody(std::span<const SharedBytes> pieces, const std::string& media_type);
  // Throws at once when the current work is stopped, and if the answer cannot be spooled.
  [[nodiscard]] Reply Finish();
  // Of the last answer; empty if it had none.
  [[nodiscard]] std::string Header(const char* name) const;

 private:
  static size_t ReadBody(char* place, size_t size, size_t count, void* self);
  CURLcode RunUntilStopped();

  const DataFolder& data_;
  std::unique_ptr<CURLM, CURLMcode (*)(CURLM*)> multi_{curl_multi_init(), curl_multi_cleanup};
  std::unique_ptr<CURL, void (*)(CURL*)> easy_{curl_easy_init(), curl_easy_cleanup};
  std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers_{nullptr, curl_slist_free_all};
  std::span<const SharedBytes> unsent_;
  size_t offset_ = 0;  // in the first of those
};

// For a value in a query or a form.
std::string UrlEscaped(const std::string& text);

}  // namespace rasterd
