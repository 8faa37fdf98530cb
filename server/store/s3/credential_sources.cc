#include "server/store/s3/credential_sources.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "core/base/parsing.h"
#include "core/base/text.h"
#include "server/queue/nats/faults.h"
#include "server/queue/nats/records.h"
#include "server/store/s3/aws_environment.h"
#include "server/store/s3/transfer.h"
#include "server/store/s3/xml.h"
#include "server/system/shared_bytes.h"

namespace rasterd {
namespace {

constexpr std::chrono::seconds kFetchTime(10);
constexpr size_t kLargestFile = size_t{1} << 20;

Error Misconfigured(const std::string& detail) { return {ErrorKind::kUnreadable, "usage", detail}; }

Error NoKeys(std::string_view source, std::string_view cause) {
  return Outage(fmt::format("There are no credentials for S3 from {}: {}.", source, cause));
}

// Not mapped, since whoever renews it may write over it.
std::string ReadSecretFile(const std::string& path, std::string_view source) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  Bytes bytes(kLargestFile);
  const ssize_t size = file.IsOpen() ? ReadAll(file.Number(), bytes) : -1;
  if (size >= 0) return std::string(Trim(TextOfFile(ByteView(bytes).first(size))));
  const std::string reason = std::generic_category().message(errno);
  throw NoKeys(source, fmt::format("cannot read {}: {}", path, reason));
}

// A line break in a header would start another.
bool FitsHeader(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
}

AwsKeys Checked(AwsKeys keys, std::string_view source, std::string_view if_absent) {
  if (keys.id.empty() || keys.secret.empty()) throw NoKeys(source, if_absent);
  if (FitsHeader(keys.id) && FitsHeader(keys.session_token)) return keys;
  throw NoKeys(source, "they hold a character that none may");
}

std::optional<std::chrono::system_clock::time_point> ExpiryOf(const std::string& text) {
  const std::optional<Milliseconds> moment = ParseTimestamp(text);
  // The clock cannot count to the year 9999, which some endpoints give for never.
  if (!moment || *moment > Now() + std::chrono::years(1)) return std::nullopt;
  return std::chrono::system_clock::time_point(*moment);
}

// `code_in` finds the code of a refusal.
SharedBytes Fetch(Transfer& transfer, std::string_view source,
                  const std::function<std::string(std::string_view body)>& code_in) {
  const Reply reply = transfer.Finish();
  if (reply.result != CURLE_OK) throw NoKeys(source, curl_easy_strerror(reply.result));
  if (reply.status == 200) return reply.body;
  const std::string code = NameFromServer(code_in(AsText(reply.body.view)));
  throw NoKeys(source,
               fmt::format("it answers {} ({})", reply.status, code.empty() ? "no reason" : code));
}

CredentialSource FromVariables() {
  AwsKeys keys = {Variable("AWS_ACCESS_KEY_ID"), Variable("AWS_SECRET_ACCESS_KEY"),
                  Variable("AWS_SESSION_TOKEN")};
  if (keys.id.empty() && keys.secret.empty()) return {};
  if (keys.id.empty() || keys.secret.empty()) {
    throw Misconfigured("Set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or neither.");
  }
  return [keys = std::move(keys)] { return keys; };
}

// STS's AssumeRoleWithWebIdentity, which is not signed.
CredentialSource FromWebIdentity(const DataFolder& data) {
  const std::string file = Variable("AWS_WEB_IDENTITY_TOKEN_FILE");
  const std::string role = Variable("AWS_ROLE_ARN");
  if (file.empty()) return {};
  if (role.empty()) throw Misconfigured("AWS_WEB_IDENTITY_TOKEN_FILE needs AWS_ROLE_ARN. Set it.");
  const std::string region = AwsRegion();
  const std::string regional =
      fmt::format("https://sts.{}.amazonaws.com{}", region, region.starts_with("cn-") ? ".cn" : "");
  const std::string url = Variable("AWS_ENDPOINT_URL_STS", Variable("AWS_ENDPOINT_URL", regional));
  const std::string form = fmt::format(
      "Action=AssumeRoleWithWebIdentity&Version=2011-06-15&RoleArn={}&RoleSessionName={}"
      "&WebIdentityToken=",
      UrlEscaped(role), UrlEscaped(Variable("AWS_ROLE_SESSION_NAME", "rasterd")));
  return [&data, file, url, form, source = "STS, for the role " + role] {
    const SharedBytes body = OwnText(form + UrlEscaped(ReadSecretFile(file, source)));
    const TimeLimit limit(kFetchTime);
    Transfer transfer(data);
    transfer.Begin("POST", url);
    transfer.SetBody({&body, 1}, "application/x-www-form-urlencoded");
    const SharedBytes answer = Fetch(transfer, source, [](std::string_view text) -> std::string {
      return XmlOf(text).child("ErrorResponse").child("Error").child_value("Code");
    });
    const pugi::xml_document document = XmlOf(AsText(answer.view));
    const pugi::xml_node keys = document.first_element_by_path(
        "AssumeRoleWithWebIdentityResponse/AssumeRoleWithWebIdentityResult/Credentials");
    const auto field = [&](const char* name) { return std::string(Trim(keys.child_value(name))); };
    return Checked({field("AccessKeyId"), field("SecretAccessKey"), field("SessionToken"),
                    ExpiryOf(field("Expiration"))},
                   source, "its answer holds none");
  };
}

// A comment starts after a blank, since a secret may hold its sign.
std::string_view WithoutComment(std::string_view line) {
  for (size_t at = 0; at < line.size(); ++at) {
    const bool is_sign = line[at] == '#' || line[at] == ';';
    if (is_sign && (at == 0 || IsSpace(line[at - 1]))) return line.substr(0, at);
  }
  return line;
}

AwsKeys ReadProfile(const std::string& path, const std::string& profile) {
  const std::string source = fmt::format("the profile \"{}\"", profile);
  const std::string text = ReadSecretFile(path, source);
  std::map<std::string, std::string> values;
  bool is_inside = false;
  for (std::string_view rest = text; !rest.empty();) {
    std::string_view line = Trim(WithoutComment(TakeUntil(rest, "\n")));
    if (line.starts_with('[')) {
      is_inside = Trim(line.substr(1, line.find(']') - 1)) == profile;
    } else if (is_inside) {
      const std::string name = LowerCase(Trim(TakeUntil(line, "=")));
      values[name] = Trim(line);
    }
  }
  return Checked(
      {values["aws_access_key_id"], values["aws_secret_access_key"], values["aws_session_token"]},
      source, path + " has no aws_access_key_id and aws_secret_access_key for it");
}

CredentialSource FromFile() {
  const std::string named_path = Variable("AWS_SHARED_CREDENTIALS_FILE");
  const std::string named_profile = Variable("AWS_PROFILE");
  std::string path = named_path.empty() ? "~/.aws/credentials" : named_path;
  if (path.starts_with("~/")) path.replace(0, 1, Variable("HOME"));
  CredentialSource source = [path, profile = named_profile.empty() ? "default" : named_profile] {
    return ReadProfile(path, profile);
  };
  // One that was asked for may not have been written yet.
  if (!named_path.empty() || !named_profile.empty()) return source;
  try {
    source();
    return source;
  } catch (const Error&) {
    return {};
  }
}

std::string TextIn(std::string_view json, const char* name) {
  const nlohmann::json root = nlohmann::json::parse(json, nullptr, /*allow_exceptions=*/false);
  const auto member = root.find(name);
  return member != root.end() && member->is_string() ? member->get<std::string>() : "";
}

CredentialSource FromContainer(const DataFolder& data) {
  const std::string relative = Variable("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI");
  const std::string full = Variable("AWS_CONTAINER_CREDENTIALS_FULL_URI");
  if (relative.empty() && full.empty()) return {};
  return [&data, url = ContainerUrl(relative, full),
          file = Variable("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE"),
          fixed_token = Variable("AWS_CONTAINER_AUTHORIZATION_TOKEN")] {
    constexpr std::string_view kSource = "the container's endpoint";
    const std::string token = file.empty() ? fixed_token : ReadSecretFile(file, kSource);
    if (!FitsHeader(token)) throw NoKeys(kSource, "its token holds a character that none may");
    const TimeLimit limit(kFetchTime);
    Transfer transfer(data);
    transfer.Begin("GET", url);
    // A proxy would see the keys, and cannot reach this machine's endpoint anyway.
    if (!LowerCase(url).starts_with("https:")) transfer.Set(CURLOPT_NOPROXY, "*");
    if (!token.empty()) transfer.AddHeader("Authorization: " + token);
    const SharedBytes answer =
        Fetch(transfer, kSource, [](std::string_view text) { return TextIn(text, "code"); });
    const auto field = [&](const char* name) { return TextIn(AsText(answer.view), name); };
    return Checked({field("AccessKeyId"), field("SecretAccessKey"), field("Token"),
                    ExpiryOf(field("Expiration"))},
                   kSource, "its answer holds none");
  };
}

// Loopback, or the address of ECS's or EKS's agent.
bool IsContainerHost(const std::string& host) {
  in_addr address = {};
  if (inet_pton(AF_INET, host.c_str(), &address) == 1 && host.starts_with("127.")) return true;
  return host == "localhost" || host == "[::1]" || host == "169.254.170.2" ||
         host == "169.254.170.23" || host == "[fd00:ec2::23]";
}

}  // namespace

std::string ContainerUrl(const std::string& relative, const std::string& full) {
  if (relative.starts_with('/')) return "http://169.254.170.2" + relative;
  if (!relative.empty()) {
    throw Misconfigured("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI takes a path that starts with /.");
  }
  const std::unique_ptr<CURLU, void (*)(CURLU*)> url(curl_url(), curl_url_cleanup);
  curl_url_set(url.get(), CURLUPART_URL, full.c_str(), 0);
  const auto part = [&](CURLUPart which) {
    char* text = nullptr;
    curl_url_get(url.get(), which, &text, 0);
    const std::unique_ptr<char, void (*)(void*)> owned(text, curl_free);
    return LowerCase(text != nullptr ? text : "");
  };
  const std::string scheme = part(CURLUPART_SCHEME);
  if (scheme == "https" || (scheme == "http" && IsContainerHost(part(CURLUPART_HOST)))) return full;
  throw Misconfigured(
      "AWS_CONTAINER_CREDENTIALS_FULL_URI takes an https URL, or an http one on loopback or at the "
      "address of ECS's or EKS's agent.");
}

std::string NameFromServer(std::string_view text) {
  constexpr size_t kLongest = 48;
  const bool is_plain = std::ranges::all_of(LowerCase(text), [](char c) {
    return IsDigit(c) || (c >= 'a' && c <= 'z') || c == '-' || c == '.';
  });
  return is_plain && text.size() <= kLongest ? std::string(text) : "";
}

CredentialSource FindCredentialSource(const DataFolder& data) {
  CredentialSource source = FromVariables();
  if (!source) source = FromWebIdentity(data);
  if (!source) source = FromFile();
  if (!source) source = FromContainer(data);
  if (source) return source;
  throw Misconfigured(
      "--s3 needs credentials. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY; or "
      "AWS_WEB_IDENTITY_TOKEN_FILE and AWS_ROLE_ARN; or AWS_PROFILE; or "
      "AWS_CONTAINER_CREDENTIALS_FULL_URI.");
}

}  // namespace rasterd
