#include "output/gnu_hash.h"

#include <llvm/Support/MathExtras.h>

#include <numeric>

namespace sold {

GnuHashPlan BuildGnuHash(ArrayRef<uint32_t> hashes, uint32_t first_symbol) {
  constexpr uint32_t kBloomShift = 26;
  constexpr uint64_t kBloomBitsPerSymbol = 8;  // or up to twice that
  const uint32_t bucket_count = hashes.size() / 2 | 1;
  const uint32_t bloom_words = llvm::NextPowerOf2(hashes.size() * kBloomBitsPerSymbol / 64);

  std::vector<uint64_t> bloom(bloom_words);
  std::vector<uint32_t> next(bucket_count + 1);
  for (const uint32_t hash : hashes) {
    bloom[hash / 64 & (bloom_words - 1)] |=
        uint64_t{1} << hash % 64 | uint64_t{1} << (hash >> kBloomShift) % 64;
    ++next[hash % bucket_count + 1];
  }
  std::partial_sum(next.begin(), next.end(), next.begin());
  std::vector<uint32_t> buckets(bucket_count);
  for (uint32_t i = 0; i < bucket_count; ++i)
    buckets[i] = next[i] == next[i + 1] ? 0 : first_symbol + next[i];

  GnuHashPlan plan;
  plan.index.reserve(hashes.size());
  std::vector<uint32_t> chains(hashes.size());
  for (const uint32_t hash : hashes) {
    const uint32_t position = next[hash % bucket_count]++;
    chains[position] = hash & ~1U;
    plan.index.push_back(first_symbol + position);
  }
  for (uint32_t i = 0; i < bucket_count; ++i) {
    if (buckets[i] != 0) chains[next[i] - 1] |= 1;  // the end of the chain
  }
  Append(plan.table, GnuHashHeader{bucket_count, first_symbol, bloom_words, kBloomShift});
  for (const Bytes part : {BytesOf(bloom), BytesOf(buckets), BytesOf(chains)})
    AppendBytes(plan.table, part);
  return plan;
}

}  // namespace sold
