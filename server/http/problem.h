#pragma once
#include <string>

#include "core/base/error.h"
#include "server/http/message.h"

namespace rasterd {

// The failures that only HTTP has. Each is an Error's code, and decides its status.
enum class Refusal {
  kUnauthorized,
  kForeignHost,
  kForeignOrigin,
  kNotFound,
  kWrongMethod,
  kTooSlow,
  kAssetInUse,
  kNotDone,
  kJobFailed,
  kResultsLost,
  kConditionFailed,
  kUrlTooLong,
  kEncodedBody,
  kBusy,
  kHeadersTooLarge,
  kUnknownCoding,
  kShuttingDown,
};

Error Refuse(Refusal refusal, const std::string& detail);

// An Error for a request that cannot be read.
Error BadRequest(const std::string& detail);

Error ShuttingDown();
// For a request that gives way to others.
Error Crowded();

// The application/problem+json answer (RFC 9457). This alone maps errors to statuses.
HttpResponse ProblemResponse(const Error& error);

}  // namespace rasterd
