#pragma once
#include <vector>

#include "core/import/dae/document.h"

namespace rasterd::dae {

// Reads a <sampler> whose values have `width` numbers, as one channel or as one for
// each number. Their `first` counts from 0, and they have no node yet. Throws an Error if the keys
// are unsound. May be called from several threads.
std::vector<AnimationChannel> ReadSampler(const Document& document, Element sampler, size_t width,
                                          bool is_matrix, Warnings& warnings);

// Makes `start` the channel's time 0, and holds the value at `end` from then on.
void CutToClip(AnimationChannel& channel, double start, double end);

}  // namespace rasterd::dae
