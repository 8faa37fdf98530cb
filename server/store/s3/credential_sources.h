#pragma once
#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "server/store/data_folder.h"

namespace rasterd {

struct AwsKeys {
  std::string id;
  std::string secret;
  std::string session_token;
  std::optional<std::chrono::system_clock::time_point> expiry;

  bool operator==(const AwsKeys&) const = default;
};

// Gives the latest keys, on any thread. Throws an Error, which holds no secret.
using CredentialSource = std::function<AwsKeys()>;

// The first that the environment sets up, in the order of AWS's SDKs: variables, a web identity,
// the shared credentials file, a container's endpoint. It contacts nothing yet. Throws an Error if
// there is none. `data` must outlive the result.
CredentialSource FindCredentialSource(const DataFolder& data);

// From AWS_CONTAINER_CREDENTIALS_RELATIVE_URI, or else ..._FULL_URI. Throws an Error for an address
// that the token and the keys would cross a network to in the clear.
std::string ContainerUrl(const std::string& relative, const std::string& full);

// A name that a server gave, such as an error's code or a region, if it is fit to be shown; else
// empty. The rest of an error may quote the request's credentials.
std::string NameFromServer(std::string_view text);

}  // namespace rasterd
