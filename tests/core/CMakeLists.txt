set(PRECEPT_SANITIZE "" CACHE STRING "The value of -fsanitize= for the core and its tests")

include(FetchContent)
FetchContent_Declare(Catch2
  GIT_REPOSITORY https://github.com/catchorg/Catch2.git
  GIT_TAG v3.8.1
  GIT_SHALLOW ON
  FIND_PACKAGE_ARGS 3)
FetchContent_MakeAvailable(Catch2)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *.cpp)

# ThreadSanitizer runs only the tests tagged [threads], so files of other tests are not built for it.
if(PRECEPT_SANITIZE STREQUAL "thread")
  # It brings an allocator of its own.
  list(FILTER test_sources EXCLUDE REGEX "/allocations\\.cpp$")
  foreach(source IN LISTS test_sources)
    file(READ ${source} text)
    if(text MATCHES "TEST_CASE" AND NOT text MATCHES "\\[threads\\]")
      list(REMOVE_ITEM test_sources ${source})
    endif()
  endforeach()
endif()

if(PRECEPT_SANITIZE)
  target_compile_options(precept PUBLIC
    -fsanitize=${PRECEPT_SANITIZE} -fno-sanitize-recover=all -g1 -D_GLIBCXX_ASSERTIONS)
  target_link_options(precept PUBLIC -fsanitize=${PRECEPT_SANITIZE})
endif()

add_executable(precept-tests ${test_sources})
precept_unite(precept-tests)
target_link_libraries(precept-tests PRIVATE precept Catch2::Catch2WithMain)
