# Compiles a list of kernels into `target`, once for the CPU and once for CUDA. FAST allows fused and approximate
# arithmetic, and EXACT does not.
function(slowlight_add_kernels target source arithmetic)
  set(fast_options -ffp-contract=fast)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    # These interleave the long chains of the transfer, and keep its structs of vectors from being copied through memory.
    list(APPEND fast_options -fschedule-insns -fsched-pressure --param=sra-max-scalarization-size-Ospeed=8192)
  endif()
  string(COMPARE EQUAL ${arithmetic} FAST fast)
  target_sources(${target} PRIVATE ${source})
  set_source_files_properties(${source} PROPERTIES SKIP_PRECOMPILE_HEADERS ON
    COMPILE_DEFINITIONS SLOWLIGHT_FAST_MATH=${fast} COMPILE_OPTIONS "$<${fast}:${fast_options}>")
  if(SLOWLIGHT_WITH_CUDA)
    file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/${source})
    set(twin ${CMAKE_CURRENT_BINARY_DIR}/${source}.cu)
    file(CONFIGURE OUTPUT ${twin} CONTENT "#include \"${name}\"\n")
    target_sources(${target} PRIVATE ${twin})
    set_source_files_properties(${twin} PROPERTIES SKIP_PRECOMPILE_HEADERS ON
      COMPILE_OPTIONS $<IF:${fast},--use_fast_math,--fmad=false>)
  endif()
endfunction()
