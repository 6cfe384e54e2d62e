# Compiles a list of kernels into `target`, once for the CPU and once for CUDA. FAST allows fused and approximate
# arithmetic, and EXACT does not. With AVX512, a portable build compiles it once more, for the processors that have that.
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
  file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/${source})
  if(AVX512 IN_LIST ARGN AND SLOWLIGHT_CPU STREQUAL x86-64-v3)
    # Always optimized: a function that was not inlined could be linked in place of its narrower namesake.
    set(twin ${CMAKE_CURRENT_BINARY_DIR}/${source}.avx512.cpp)
    file(CONFIGURE OUTPUT ${twin} CONTENT "#include \"${name}\"\n")
    target_sources(${target} PRIVATE ${twin})
    target_compile_definitions(${target} PRIVATE SLOWLIGHT_HAS_AVX512_TWINS)
    set_source_files_properties(${twin} PROPERTIES SKIP_PRECOMPILE_HEADERS ON
      COMPILE_DEFINITIONS "SLOWLIGHT_FAST_MATH=${fast};SLOWLIGHT_AVX512_TWIN"
      COMPILE_OPTIONS "-march=x86-64-v4;-O3;$<${fast}:${fast_options}>")
  endif()
  if(SLOWLIGHT_WITH_CUDA)
    set(twin ${CMAKE_CURRENT_BINARY_DIR}/${source}.cu)
    file(CONFIGURE OUTPUT ${twin} CONTENT "#include \"${name}\"\n")
    target_sources(${target} PRIVATE ${twin})
    set_source_files_properties(${twin} PROPERTIES SKIP_PRECOMPILE_HEADERS ON
      COMPILE_OPTIONS $<IF:${fast},--use_fast_math,--fmad=false>)
  endif()
endfunction()
