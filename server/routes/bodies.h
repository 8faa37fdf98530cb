#pragma once
#include <map>
#include <string>

#include "server/http/message.h"
#include "server/render/submission.h"

// What a request's body holds. Functions throw Error.
namespace rasterd {

// Reads a body that is a scene, a form or one model, with `settings` over its scene.
Submission ReadSubmission(const HttpRequest& request, const NamedTexts& settings);

// The files of a form by their paths, or else the body.
std::map<std::string, SharedBytes> ReadFiles(const HttpRequest& request);

}  // namespace rasterd
