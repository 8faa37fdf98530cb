#pragma once
#include <memory>
#include <string>

#include "core/import/memory_files.h"
#include "proto/request.h"
#include "proto/source.h"
#include "server/http/message.h"

namespace rasterd {

// The files that came with a request. It reads nothing else.
class Uploads : public Source {
 public:
  Uploads();

  // Throws if different bytes already have this name.
  void Add(const std::string& name, const SharedBytes& bytes);
  // Names match as those inside a model do, since clients drop the folder from a file's name.
  [[nodiscard]] SourceFile Open(const std::string& name) const override;

 private:
  std::shared_ptr<MemoryFiles> files_;
};

struct Submission {
  Request request;
  Uploads uploads;
};

// Reads a body that is a scene, a form or one model, with `settings` over its scene. Throws Error.
Submission ReadSubmission(const HttpRequest& request, const NamedTexts& settings);

}  // namespace rasterd
