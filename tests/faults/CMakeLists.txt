# The linker sends the library's own calls of these functions to faults_test.c, which makes them fail.
lw_add_check_suite(faults lw_internals)
foreach(name malloc calloc realloc aligned_alloc mmap pthread_create write mkostemp)
  target_link_options(test_faults PRIVATE LINKER:--wrap=${name})
endforeach()
