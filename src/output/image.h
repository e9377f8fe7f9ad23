// Everything in the output that is not copied from a member.
#pragma once

#include "output/plan.h"

namespace sold {

struct Chunk {
  uint64_t offset;
  Buffer bytes;
};

struct Image {
  std::vector<Chunk> chunks;
  uint64_t tls_image_offset = 0;
  uint64_t size = 0;
};

Expected<Image> BuildImage(const Plan& plan, Workers& workers);

}  // namespace sold
