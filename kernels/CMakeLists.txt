add_library(slowlight_kernels STATIC
  platform/control_group.cpp platform/device.cpp platform/host_memory.cpp platform/machine_share.cpp)
target_link_libraries(slowlight_kernels PUBLIC slowlight_options ${SLOWLIGHT_FMT} OpenMP::OpenMP_CXX)
target_include_directories(slowlight_kernels SYSTEM PUBLIC ${XSIMD_INCLUDE_DIR})
if(SLOWLIGHT_WITH_CUDA)
  target_sources(slowlight_kernels PRIVATE platform/cuda_api.cu)
endif()

set(fast_options -ffp-contract=fast)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # These interleave the long chains of the transfer, and keep its structs of vectors from being copied through memory.
  list(APPEND fast_options -fschedule-insns -fsched-pressure --param=sra-max-scalarization-size-Ospeed=8192)
endif()

# Compiles a list of kernels once for the CPU and once for CUDA. FAST allows fused and approximate arithmetic.
function(slowlight_add_kernels source arithmetic)
  string(COMPARE EQUAL ${arithmetic} FAST fast)
  target_sources(slowlight_kernels PRIVATE ${source})
  set_source_files_properties(${source} PROPERTIES
    COMPILE_DEFINITIONS SLOWLIGHT_FAST_MATH=${fast} COMPILE_OPTIONS "$<${fast}:${fast_options}>")
  if(SLOWLIGHT_WITH_CUDA)
    set(twin ${CMAKE_CURRENT_BINARY_DIR}/${source}.cu)
    file(CONFIGURE OUTPUT ${twin} CONTENT "#include \"kernels/${source}\"\n")
    target_sources(slowlight_kernels PRIVATE ${twin})
    set_source_files_properties(${twin} PROPERTIES COMPILE_OPTIONS $<IF:${fast},--use_fast_math,--fmad=false>)
  endif()
endfunction()

slowlight_add_kernels(geometry/geometry_kernels.cpp FAST)
slowlight_add_kernels(plasma/plasma_kernels.cpp FAST)
slowlight_add_kernels(transfer/plain_kernels.cpp FAST)
slowlight_add_kernels(transfer/shared_kernels.cpp FAST)
slowlight_add_kernels(transfer/general_kernels.cpp FAST)
slowlight_add_kernels(analytic/analytic_kernels.cpp FAST)
slowlight_add_kernels(archive/archive_kernels.cpp EXACT)
