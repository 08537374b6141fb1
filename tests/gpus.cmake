# CTest reads this each time it starts, so the resource file is that of the node where the tests run.
# An id is a place in CUDA_VISIBLE_DEVICES. With no GPU there is one all the same, so that tests can
# start, and skip or fail for themselves.
if(DEFINED ENV{CUDA_VISIBLE_DEVICES})
  string(REGEX MATCHALL "[^,]+" gpus "$ENV{CUDA_VISIBLE_DEVICES}")
else()
  execute_process(COMMAND nvidia-smi -L OUTPUT_VARIABLE listed ERROR_QUIET TIMEOUT 60)
  string(REGEX MATCHALL "GPU [0-9]+:" gpus "${listed}")
endif()
list(LENGTH gpus count)
set(entries "{\"id\": \"0\", \"slots\": 4}")
foreach(id RANGE 0 ${count})
  if(id GREATER 0 AND id LESS count)
    string(APPEND entries ", {\"id\": \"${id}\", \"slots\": 4}")
  endif()
endforeach()
set(CTEST_RESOURCE_SPEC_FILE "${CMAKE_CURRENT_LIST_DIR}/resources.json")
file(WRITE "${CTEST_RESOURCE_SPEC_FILE}"
  "{\"version\": {\"major\": 1, \"minor\": 0}, \"local\": [{\"gpus\": [${entries}]}]}\n")
