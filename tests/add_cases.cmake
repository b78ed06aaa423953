# ctest reads this, with BROOD_TEST_PROGRAM and BROOD_LIST_OPTIONS set.

# brood_add_cases(GROUP DEVICE TAGS [PROPERTY VALUE]...) makes an entry of each test case with those
# tags, so that each passes, fails or is skipped by itself.
function(brood_add_cases group device tags)
  # Catch2 2 exits with the number of cases, so only the list tells of a failure.
  execute_process(COMMAND ${BROOD_TEST_PROGRAM} ${BROOD_LIST_OPTIONS} ${tags}
                  OUTPUT_VARIABLE names ERROR_VARIABLE errors)
  if(NOT names)
    message(FATAL_ERROR "${BROOD_TEST_PROGRAM} lists no tests for ${tags}. Is it built?\n${errors}")
  endif()
  # A name may hold semicolons and brackets, which a list cannot.
  while(names MATCHES "^\n*([^\n]+)(.*)$")
    set(name "${CMAKE_MATCH_1}")
    set(names "${CMAKE_MATCH_2}")
    # Catch2 would take these for operators, and a dash in front for an option.
    string(REGEX REPLACE "[][,\\\"~-]" "\\\\\\0" spec "${name}")
    add_test("${group}: ${name}" ${BROOD_TEST_PROGRAM} --device ${device} "${spec}")
    # The time limit is only there to end a hang.
    set_tests_properties("${group}: ${name}" PROPERTIES
      LABELS ${device} SKIP_RETURN_CODE 77 TIMEOUT 1800
      FAIL_REGULAR_EXPRESSION "No test cases matched" ${ARGN})
  endwhile()
endfunction()
