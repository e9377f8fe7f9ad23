#include "base/error.h"

#include <llvm/Support/Errno.h>

namespace sold {

Error MakeError(const std::string& message) {
  return llvm::make_error<llvm::StringError>(message, llvm::inconvertibleErrorCode());
}

Error About(std::string_view file, Error error) {
  if (!error) return Ok();
  return Fail(file, ": ", llvm::toString(std::move(error)));
}

std::string LastSystemError() { return llvm::sys::StrError(); }

}  // namespace sold
