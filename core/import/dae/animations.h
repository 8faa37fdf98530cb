#pragma once
#include "core/import/dae/instances.h"

namespace rasterd::dae {

// Gives the model an animation for each clip, or else one of all the file's channels. A channel
// that cannot be played is left out, with a warning.
void AddAnimations(const Document& document, const NodeTree& tree, const MorphedNodes& morphed,
                   Model& model);

}  // namespace rasterd::dae
