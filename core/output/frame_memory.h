#pragma once
#include <memory>

#include "core/frame/frame.h"
#include "core/output/array.h"

namespace rasterd {

struct Workspace;

// What frames are drawn in, kept from one render to the next: fresh pages take longer to get than
// a frame takes to draw. Thread-safe. What it lends may outlive it.
class FrameMemory {
 public:
  FrameMemory();

  // It comes back when it is dropped.
  std::shared_ptr<Workspace> BorrowWorkspace();

  // Takes an image out of the frame, without a copy. Its memory comes back with the last copy of
  // the array.
  Array TakeImage(Channel channel, Frame& frame);

  // Gives the frame images that have come back, in place of those that were taken from it.
  void Restock(Channels channels, int width, int height, Frame& frame);

 private:
  struct Spares;
  std::shared_ptr<Spares> spares_;
};

}  // namespace rasterd
