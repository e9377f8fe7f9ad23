#include "advice/topics.h"
#include "closure/plugin_hints.h"

namespace sold {

Error Advise(const Findings& findings, Warnings& warnings, Notes& notes) {
  ASSIGN_OR_RETURN(const std::vector<const Reference*> undefined, FindUndefined(findings));
  RETURN_IF_ERROR(CheckUndefined(findings, undefined, warnings));
  RETURN_IF_ERROR(CheckLoaderWouldAccept(findings, undefined, warnings));
  WarnOfIdleSymbolFlags(findings, warnings);
  WarnOfChangedBindings(findings, warnings);
  WarnOfChangedOrder(findings, warnings);
  WarnOfKeptLibraries(findings, warnings);
  WarnOfLostData(findings, warnings);
  WarnOfLostMarks(findings, warnings);
  WarnOfStaticTls(findings, warnings);
  WarnOfStandIns(findings, warnings);
  WarnOfPlugins(findings, warnings);
  WarnOfGpuCode(findings, warnings, notes);
  NoteKeptLibrariesLeftBehind(findings, notes);
  NoteRootThatLooksBesideItself(findings, notes);
  SuggestPlugins(findings.options, findings.closure, warnings, notes);
  return Ok();
}

}  // namespace sold
