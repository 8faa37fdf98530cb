#include "host/files/lookup.h"

#include <utility>

#include "core/base/parsing.h"

namespace rasterd {
namespace {

// The one character that no path has.
constexpr std::string_view kPathEnd("\0", 1);

class ModelFiles : public FileSource {
 public:
  ModelFiles(const LookupSource& source, const NamedFile& model, LookupFilter filter)
      : source_(source),
        model_{.folder = model.folder, .base = model.base, .is_uploaded = model.is_uploaded},
        filter_(std::move(filter)) {}

  [[nodiscard]] std::optional<SharedBytes> Open(const std::string& path) const override {
    const std::optional<Answer> answer = Ask(Lookup::Kind::kSideFile, path);
    return answer ? std::optional(answer->read()) : std::nullopt;
  }

  [[nodiscard]] std::vector<std::string> List() const override { return ListNamed(""); }
  [[nodiscard]] bool IsIndexed() const override { return true; }

  [[nodiscard]] std::vector<std::string> ListNamed(const std::string& name) const override {
    const std::optional<Answer> answer = Ask(Lookup::Kind::kSearch, name);
    return answer ? answer->Matches() : std::vector<std::string>();
  }

  [[nodiscard]] bool IsModelsOwn(const std::string& path) const override {
    const std::optional<Answer> answer = Ask(Lookup::Kind::kSideFile, path);
    return answer && answer->is_models_own;
  }

  [[nodiscard]] bool IsStandIn(const std::string& path) const override {
    return model_.is_uploaded && !path.starts_with('/') && !IsModelsOwn(path);
  }

  [[nodiscard]] bool IsOutOfReach(const std::string& path) const override {
    return source_.IsOutOfReach(model_.Beside(Lookup::Kind::kSideFile, path));
  }

  [[nodiscard]] std::string MissingHint() const override {
    return source_.MissingHint(model_.folder);
  }

 private:
  [[nodiscard]] std::optional<Answer> Ask(Lookup::Kind kind, const std::string& name) const {
    const Lookup lookup = model_.Beside(kind, name);
    std::optional<Answer> answer = source_.Find(lookup);
    if (filter_) filter_(lookup, answer);
    return answer;
  }

  const LookupSource& source_;
  NamedFile model_;  // without its bytes
  LookupFilter filter_;
};

}  // namespace

Answer Answer::Of(SharedBytes bytes) {
  return {[bytes = std::move(bytes)] { return bytes; }};
}

Answer Answer::OfMatches(const std::vector<std::string>& paths) {
  Bytes matches;
  for (const std::string& path : paths) {
    matches.insert(matches.end(), path.c_str(), path.c_str() + path.size() + kPathEnd.size());
  }
  return Of(SharedBytes::Own(std::move(matches)));
}

std::vector<std::string> Answer::Matches() const {
  const SharedBytes matches = read();
  std::vector<std::string> paths;
  for (std::string_view text = AsText(matches.view); !text.empty();) {
    paths.emplace_back(TakeUntil(text, kPathEnd));
  }
  return paths;
}

SourceFile LookupSource::Open(const std::string& name) const {
  const NamedFile file = FindNamed(name);
  return {file.path, file.answer.read(), SideFilesOf(file)};
}

std::shared_ptr<const FileSource> LookupSource::SideFilesOf(const NamedFile& file,
                                                            LookupFilter filter) const {
  return std::make_shared<const ModelFiles>(*this, file, std::move(filter));
}

}  // namespace rasterd
