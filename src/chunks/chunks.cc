#include "chunks/chunks.h"

#include "image/program_headers.h"
#include "image/string_room.h"

namespace sold {

Front MakeFront(const FrontPlan& plan, const Options& options, Workers& workers) {
  Front front;
#define FRONT_CHUNKS(function) function(plan, front.chunks);
#define TAIL_CHUNKS(function)
#include "chunks/chunks.def"
#undef FRONT_CHUNKS
#undef TAIL_CHUNKS
  front.head_room = StringRoom(plan.closure, plan.model, options, workers);
  front.other_headers = MostOtherProgramHeaders();
  return front;
}

Expected<Chunks> MakeTail(const Plan& plan, Workers& workers) {
  Chunks tail;
#define FRONT_CHUNKS(function)
#define TAIL_CHUNKS(function) RETURN_IF_ERROR(function(plan, workers, tail));
#include "chunks/chunks.def"
#undef FRONT_CHUNKS
#undef TAIL_CHUNKS
  return tail;
}

}  // namespace sold
