#include "base/workers.h"

#include <llvm/Support/ThreadPool.h>

#include <atomic>
#include <map>

#include <llvm/Config/llvm-config.h>

namespace sold {

#if LLVM_VERSION_MAJOR >= 19
using ThreadPool = llvm::DefaultThreadPool;
#else
using ThreadPool = llvm::ThreadPool;
#endif

struct Workers::Pool : ThreadPool {
  using ThreadPool::ThreadPool;
};

struct Workers::Batch {
  size_t count = 0;
  std::function<Error(size_t)> work;
  std::atomic<size_t> next = 0;
  size_t done = 0;  // these two are under the workers' mutex
  std::map<size_t, std::string> errors;
};

Workers::Workers(unsigned threads)
    : helpers_(llvm::hardware_concurrency(threads).compute_thread_count() - 1) {
  if (helpers_ > 0) pool_ = std::make_unique<Pool>(llvm::hardware_concurrency(helpers_));
}

Workers::~Workers() = default;

Workers::Task Workers::Start(size_t count, std::function<Error(size_t)> work) {
  auto batch = std::make_shared<Batch>();
  batch->count = count;
  batch->work = std::move(work);
  {
    const std::lock_guard<std::mutex> lock(mutex_);
    open_.push_back(batch);
  }
  changed_.notify_all();
  for (size_t i = 0; i < std::min<size_t>(helpers_, count); ++i) {
    pool_->async([this, batch] { Drain(*batch, /*skip=*/false); });
  }
  return {*this, batch};
}

// Takes items until none is left to begin.
void Workers::Drain(Batch& batch, bool skip) {
  for (size_t index = batch.next++; index < batch.count; index = batch.next++) {
    Error error = skip ? Ok() : batch.work(index);
    const std::lock_guard<std::mutex> lock(mutex_);
    if (error) batch.errors[index] = llvm::toString(std::move(error));
    if (++batch.done == batch.count) changed_.notify_all();
  }
}

// While other threads are at its last items, this one helps with the work that those start. It
// leaves older batches alone, as they may take much longer than its own.
void Workers::Finish(const std::shared_ptr<Batch>& batch, bool skip) {
  Drain(*batch, skip);
  std::unique_lock<std::mutex> lock(mutex_);
  while (batch->done < batch->count) {
    const auto newer = std::find_if(llvm::find(open_, batch), open_.end(),
                                    [](const auto& other) { return other->next < other->count; });
    if (newer == open_.end()) {
      changed_.wait(lock);
      continue;
    }
    const std::shared_ptr<Batch> other = *newer;
    lock.unlock();
    Drain(*other, /*skip=*/false);
    lock.lock();
  }
  llvm::erase_value(open_, batch);
}

Workers::Task::~Task() { workers_.Finish(batch_, /*skip=*/true); }

Error Workers::Task::Wait() {
  workers_.Finish(batch_, /*skip=*/false);
  return batch_->errors.empty() ? Ok() : MakeError(batch_->errors.begin()->second);
}

}  // namespace sold
