#include "server/routes/compare_route.h"

#include <fmt/core.h>

#include <map>
#include <nlohmann/json.hpp>

#include "core/base/text.h"
#include "host/memory/borrow.h"
#include "proto/json/text.h"
#include "server/check/comparison.h"
#include "server/http/multipart.h"
#include "server/http/problem.h"
#include "server/http/service.h"
#include "server/routes/within_limits.h"
#include "server/system/page.h"

namespace rasterd {
namespace {

// For each image. A small PNG can unpack to gigabytes; this admits 8192x8192 at 8 bits.
constexpr uint64_t kMostMemory = uint64_t{512} << 20;
constexpr const char* kExample = "as curl -F a=@before.png -F b=@after.png does";

void CheckSize(const ImageFile& image) {
  try {
    if (MemoryToReadSamples(image.bytes.view) <= kMostMemory) return;
  } catch (const Error&) {
    return;  // reading it gives the same error, with the part's name
  }
  throw Error(ErrorKind::kTooLarge, "image_too_large",
              fmt::format("{} takes more than {} MiB to decode, which is the limit here. Use "
                          "`rasterd compare`.",
                          image.name, kMostMemory >> 20));
}

HttpResponse CompareParts(const HttpRequest& request) {
  HeaderValue type(request.Header("content-type"));
  if (type.token != "multipart/form-data") {
    throw BadRequest(fmt::format("Send a form with the parts a and b, {}.", kExample));
  }
  NamedTexts options = request.query;
  std::map<std::string, ImageFile> images;
  for (const FormPart& part : ParseMultipart(request.body, type.parameters["boundary"])) {
    if (part.name == "a" || part.name == "b") {
      if (images.emplace(part.name, ImageFile{"Part " + part.name, part.content}).second) continue;
      throw BadRequest(fmt::format("The form has two parts called {}. Send one.", part.name));
    }
    if (part.file_name) {
      throw BadRequest(fmt::format("The part {} is neither a nor b. Name the two files {}.",
                                   Quote(part.name), kExample));
    }
    options.emplace_back(part.name, AsText(part.content.view));
  }
  for (const char* name : {"a", "b"}) {
    if (!images.contains(name)) {
      throw BadRequest(fmt::format("The form has no part {}. Send both, {}.", name, kExample));
    }
    CheckSize(images[name]);
  }

  Rules rules;
  bool wants_picture = false;
  for (const auto& [name, value] : options) {
    if (name == "diff") {
      wants_picture = ReadSwitch(name, value);
    } else {
      rules.Set(name, value);
    }
  }
  const SharedBytes body = request.body.IsMapped() ? Borrow(request.body) : SharedBytes();
  const ImagePair pair = ReadPair(images["a"], images["b"], rules);
  const Comparison comparison =
      CompareImages(pair, rules, wants_picture ? DiffPicture::kAlways : DiffPicture::kNever);
  Json json = comparison.ToJson();
  if (!comparison.picture.empty()) json["diff"] = Base64(comparison.picture);
  return JsonResponse(JsonText(json));
}

}  // namespace

HttpResponse HandleCompare(const HttpRequest& request) {
  return AnswerWithinLimits(request,
                            [&](Reservation& /*reservation*/) { return CompareParts(request); });
}

}  // namespace rasterd
