# Sets sold_version, as in 0.3.0+20261231.ge44363b. Many commits share the project's number, so the
# commit's day and id follow it. `git archive` writes those into the next line.
set(sold_commit "$Format:%ct %H$")

if(sold_commit MATCHES Format AND EXISTS ${PROJECT_SOURCE_DIR}/.git)
  execute_process(COMMAND git log -1 "--format=%ct %H" WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
                  OUTPUT_VARIABLE sold_commit ERROR_QUIET)
  if(EXISTS ${PROJECT_SOURCE_DIR}/.git/logs/HEAD)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/.git/logs/HEAD)
  endif()
endif()

set(sold_version ${PROJECT_VERSION})
if(sold_commit MATCHES "^([0-9]+) (.......)")
  execute_process(COMMAND date -u -d @${CMAKE_MATCH_1} +%Y%m%d OUTPUT_VARIABLE sold_day
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
  string(APPEND sold_version +${sold_day}.g${CMAKE_MATCH_2})
endif()
