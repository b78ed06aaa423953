# The groups of ctest's entries. ctest reads this when it starts.
if(BROOD_SANITIZE)
  # These repeat whole runs, which sanitizers make up to fifty times as long.
  set(briefly ENVIRONMENT BROOD_TEST_BRIEFLY=1)
  # The plain build sees as well an index that wraps at 2^32, and what other programs make of ours.
  set(unless_sanitized DISABLED ON)
endif()

foreach(area framework operators evaluators problems experiment)
  brood_add_cases(${area}.cpu cpu "[${area}]~[large]")
  brood_add_cases(${area}.cuda cuda "[${area}][device]")
endforeach()
brood_add_cases(cli.cpu cpu "[cli]~[large]" ${briefly})
brood_add_cases(cli.cuda cuda "[cli][device]")
brood_add_cases(project cpu "[project]" ${unless_sanitized})
brood_add_cases(tools cpu "[tools]" ${unless_sanitized})
if(BROOD_HAS_VERILATOR)
  brood_add_cases(hardware cpu "[hardware]" COST 1000 ${briefly})
endif()
brood_add_cases(data cpu "[data]")
brood_add_cases(disk cpu "[disk]")
# The longest start first, so that no core waits for them at the end.
brood_add_cases(survival cpu "[survival]" COST 1000 ${briefly})
brood_add_cases(large cpu "[large]" COST 1000 ${briefly})
brood_add_cases(huge.cpu cpu "[huge]" RESOURCE_LOCK memory ${unless_sanitized})
brood_add_cases(huge.cuda cuda "[huge]" RESOURCE_LOCK memory)
