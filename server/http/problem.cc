#include "server/http/problem.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "proto/report/manifest.h"

namespace rasterd {
namespace {

struct Status {
  int number;
  std::string_view title;
};

struct RefusalRow {
  Refusal refusal;
  std::string_view code;
  Status status;
};

constexpr std::array<RefusalRow, 17> kRefusals = {{
    {Refusal::kUnauthorized, "unauthorized", {401, "Unauthorized"}},
    {Refusal::kForeignHost, "foreign_host", {403, "Forbidden"}},
    {Refusal::kForeignOrigin, "foreign_origin", {403, "Forbidden"}},
    {Refusal::kNotFound, "not_found", {404, "Not Found"}},
    {Refusal::kWrongMethod, "method_not_allowed", {405, "Method Not Allowed"}},
    {Refusal::kTooSlow, "request_timeout", {408, "Request Timeout"}},
    {Refusal::kAssetInUse, "asset_in_use", {409, "Conflict"}},
    {Refusal::kNotDone, "not_done", {409, "Conflict"}},
    {Refusal::kJobFailed, "job_failed", {409, "Conflict"}},
    {Refusal::kResultsLost, "results_lost", {410, "Gone"}},
    {Refusal::kConditionFailed, "precondition_failed", {412, "Precondition Failed"}},
    {Refusal::kUrlTooLong, "url_too_long", {414, "URI Too Long"}},
    {Refusal::kEncodedBody, "unsupported_encoding", {415, "Unsupported Media Type"}},
    {Refusal::kBusy, "queue_full", {429, "Too Many Requests"}},
    {Refusal::kHeadersTooLarge, "headers_too_large", {431, "Request Header Fields Too Large"}},
    {Refusal::kUnknownCoding, "unsupported_transfer_encoding", {501, "Not Implemented"}},
    {Refusal::kShuttingDown, "shutting_down", {503, "Service Unavailable"}},
}};

Status StatusOf(const Error& error) {
  if (error.code == "file_changed") return {503, "Service Unavailable"};
  if (error.code == "no_gpu_worker") return {501, "Not Implemented"};
  const auto* row = std::ranges::find(kRefusals, error.code, &RefusalRow::code);
  if (row != kRefusals.end()) return row->status;
  if (error.code == "memory_busy") return {429, "Too Many Requests"};
  if (error.code == "store_failed") return {503, "Service Unavailable"};
  if (error.code == "store_full") return {507, "Insufficient Storage"};
  switch (error.kind) {
    case ErrorKind::kUnreadable:
      return {400, "Bad Request"};
    case ErrorKind::kTooLarge:
      return {413, "Content Too Large"};
    case ErrorKind::kInvalid:
      return {422, "Unprocessable Content"};
    case ErrorKind::kStopped:
      return {504, "Gateway Timeout"};
    case ErrorKind::kSystem:
      break;
  }
  return {500, "Internal Server Error"};
}

}  // namespace

Error Refuse(Refusal refusal, const std::string& detail) {
  const auto* row = std::ranges::find(kRefusals, refusal, &RefusalRow::refusal);
  return {ErrorKind::kUnreadable, std::string(row->code), detail};
}

Error BadRequest(const std::string& detail) {
  return {ErrorKind::kUnreadable, "bad_request", detail};
}

Error ShuttingDown() {
  return Refuse(Refusal::kShuttingDown, "The service is shutting down. Send the request again.");
}

Error Crowded() {
  return Refuse(Refusal::kBusy,
                "The service is at its --connection-limit or holds too many uploads, and this "
                "request gave way to others. Send it again.");
}

HttpResponse ProblemResponse(const Error& error) {
  const Status status = StatusOf(error);
  // The error's own members follow, without their opening brace.
  HttpResponse response = JsonResponse(fmt::format(
      R"({{"status":{},"title":"{}",{})", status.number, status.title, ErrorJson(error).substr(1)));
  response.status = status.number;
  response.content_type = "application/problem+json";
  response.error = error;
  if (status.number == 401) response.headers.emplace_back("WWW-Authenticate", "Bearer");
  if (status.number == 415) response.headers.emplace_back("Accept-Encoding", "identity");
  if (status.number == 429 || status.number == 503)
    response.headers.emplace_back("Retry-After", "1");
  return response;
}

}  // namespace rasterd
