# Sets `result` to the architectures of this machine's GPUs, as far as `nvcc` can compile for them.
function(slowlight_choose_architectures nvcc result)
  execute_process(COMMAND ${nvcc} --list-gpu-arch OUTPUT_VARIABLE listing ERROR_QUIET)
  string(REGEX MATCHALL "compute_[0-9]+" known "${listing}")
  string(REPLACE "compute_" "" known "${known}")
  list(SORT known COMPARE NATURAL)

  # A driver in trouble hangs, or prints errors with version numbers in them. Only a line such as "8.6" is a GPU.
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
    OUTPUT_VARIABLE listing ERROR_QUIET TIMEOUT 20)
  string(REGEX REPLACE "[ \t\r]" "" listing "${listing}")
  string(REPLACE "\n" "\n\n" listing "\n${listing}\n")
  string(REGEX MATCHALL "\n[1-9][0-9]?\\.[0-9]\n" gpus "${listing}")
  string(REGEX REPLACE "[\n.]" "" gpus "${gpus}")
  list(REMOVE_DUPLICATES gpus)

  set(chosen "")
  foreach(gpu IN LISTS gpus)
    set(nearest "")
    foreach(architecture IN LISTS known)
      if(architecture LESS_EQUAL gpu)
        set(nearest ${architecture})
      endif()
    endforeach()
    if(nearest STREQUAL gpu)
      list(APPEND chosen ${gpu})
    elseif(nearest)
      list(APPEND chosen ${nearest}-virtual)  # which the driver compiles for a newer GPU
    else()
      message(WARNING "This CUDA toolkit cannot compile for the GPU of architecture ${gpu}, so slowlight will take the "
        "CPU in its place. To use it, set CMAKE_CUDA_COMPILER to the nvcc of an older toolkit, 12 or later.")
    endif()
  endforeach()

  if(known AND NOT chosen)
    # As on a login node: the A100 and the H100, and code that the driver compiles for others.
    set(recent ${known})
    list(FILTER recent INCLUDE REGEX "^(7[5-9]|[89][0-9]|[0-9][0-9][0-9])$")
    list(POP_FRONT recent oldest)
    list(FILTER known INCLUDE REGEX "^(80|90)$")
    list(TRANSFORM known APPEND -real)
    set(chosen ${oldest}-virtual ${known})
  endif()
  list(REMOVE_DUPLICATES chosen)
  set(${result} ${chosen} PARENT_SCOPE)
endfunction()
