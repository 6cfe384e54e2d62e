add_library(slowlight_kernels STATIC
  emission/distributions.cpp emission/single_electron.cpp emission/synchrotron_tables.cpp
  platform/device.cpp platform/machine_share.cpp platform/staging.cpp platform/stream.cpp)
target_link_libraries(slowlight_kernels PUBLIC slowlight_base)
target_include_directories(slowlight_kernels SYSTEM PUBLIC ${XSIMD_INCLUDE_DIR})
if(SLOWLIGHT_WITH_CUDA)
  target_sources(slowlight_kernels PRIVATE platform/cuda_api.cu)
endif()

foreach(list grid/geometry transfer/plain transfer/shared transfer/general
             transfer/plain_block transfer/shared_block transfer/general_block)
  slowlight_add_kernels(slowlight_kernels ${list}_kernels.cpp FAST AVX512)
endforeach()
foreach(list plasma/plasma transfer/analytic)
  slowlight_add_kernels(slowlight_kernels ${list}_kernels.cpp FAST)
endforeach()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)  # it spills less of these kernels, though no less of the others
  set_property(SOURCE transfer/plain_kernels.cpp transfer/plain_block_kernels.cpp
    APPEND PROPERTY COMPILE_OPTIONS -fira-algorithm=priority)
endif()
