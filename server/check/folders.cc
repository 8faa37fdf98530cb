#include "server/check/folders.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include "core/base/parallel.h"
#include "core/base/text.h"
#include "host/files/errors.h"
#include "host/files/read_file.h"
#include "host/files/tree.h"
#include "host/memory/borrow.h"
#include "host/memory/memory_budget.h"
#include "host/memory/resources.h"
#include "server/system/staged_files.h"

namespace rasterd {
namespace {

namespace fs = std::filesystem;

// Each image, with whether each folder has it.
std::map<std::string, std::array<bool, 2>> ListImages(const std::array<std::string, 2>& folders) {
  std::map<std::string, std::array<bool, 2>> images;
  for (size_t side = 0; side < folders.size(); ++side) {
    const fs::path folder = folders[side];
    TreeVisitor visitor;
    visitor.follows_links = true;
    visitor.file = [&](const std::string& path) {
      if (IsImageName(path)) images[path][side] = true;
    };
    visitor.unreadable = [&](const std::string& path, std::error_code reason) {
      throw FileError("read", (folder / path).string(), reason.value());
    };
    WalkTree(folder, visitor);
  }
  if (images.empty()) {
    throw Error(
        ErrorKind::kInvalid, "no_images",
        fmt::format("Neither {} nor {} holds a picture or a .npy file.", folders[0], folders[1]));
  }
  return images;
}

void ComparePair(const std::array<std::string, 2>& folders, const Rules& rules, DiffPicture wanted,
                 Reservation& reservation, FileComparison& file) {
  const auto open = [&](size_t side) {
    const std::string path = fs::path(folders[side]) / file.name;
    return ImageFile{path, Borrow(ReadFile(path).bytes)};
  };
  try {
    reservation.Run({},
                    [&] { file.comparison = CompareImageFiles(open(0), open(1), rules, wanted); });
    file.status = file.comparison->match ? "match" : "differs";
    file.message = file.comparison->Describe();
  } catch (const std::exception&) {
    file.status = "unreadable";
    file.message = CurrentError().what();
  }
}

}  // namespace

bool IsImageName(const std::string& path) {
  constexpr std::array<std::string_view, 7> kExtensions = {".png",  ".npy", ".jpg", ".jpeg",
                                                           ".webp", ".bmp", ".tga"};
  return std::ranges::count(kExtensions, LowerCase(fs::path(path).extension().string())) != 0;
}

std::vector<FileComparison> CompareFolders(const std::array<std::string, 2>& folders,
                                           const Rules& rules,
                                           const std::optional<fs::path>& diff_folder) {
  for (const std::string& folder : folders) {
    if (diff_folder && IsWithin(PlannedFolder(*diff_folder).native(), RealPath(folder))) {
      throw Error(ErrorKind::kInvalid, "bad_path",
                  fmt::format("{} lies in {}, which is being compared. Give -o another folder.",
                              diff_folder->string(), folder));
    }
  }
  std::vector<FileComparison> files;
  for (const auto& [name, present] : ListImages(folders)) {
    FileComparison& file = files.emplace_back(FileComparison{name});
    if (present[0] && present[1]) continue;
    file.status = present[0] ? "only_in_a" : "only_in_b";
    file.message = "only in " + folders[present[0] ? 0 : 1];
  }
  const DiffPicture wanted = diff_folder ? DiffPicture::kIfMismatched : DiffPicture::kNever;
  MemoryBudget memory(DefaultBatchMemory(), "the memory that may be used");
  ParallelFor(files.size(), [&](size_t index) {
    FileComparison& file = files[index];
    Reservation reservation(memory, Reservation::Use::kTask);
    if (file.status.empty()) ComparePair(folders, rules, wanted, reservation, file);
    if (!diff_folder) return;
    const std::string diff_name = file.name + ".diff.png";
    const Bytes picture = file.comparison ? std::move(file.comparison->picture) : Bytes();
    if (picture.empty()) {
      unlink((*diff_folder / diff_name).c_str());
    } else {
      WriteTogether({{*diff_folder / diff_name, picture}});
    }
  });
  return files;
}

}  // namespace rasterd
